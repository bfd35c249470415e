/* Integer hashes, from which every random number comes. */
#pragma once

#include "util/math.h"

/* A bijection in which each input bit flips each output bit half of the time (Wellons' constants). */
KS_INLINE uint hash_uint(uint x)
{
  x = (x ^ (x >> 16)) * 0x21f0aaadu;
  x = (x ^ (x >> 15)) * 0x735a2d97u;
  return x ^ (x >> 15);
}

/* The `index`th of many unrelated values that grow from a well-mixed `seed`. */
KS_INLINE uint hash_pair(const uint seed, const uint index) { return hash_uint(seed + (index + 1) * 0x9e3779b9u); }

/* The top 24 bits as a float in [0, 1). More bits could round up to 1. */
KS_INLINE float unit_float(const uint bits) { return (float)(bits >> 8) * (1.0f / 16777216.0f); }

KS_INLINE float2 hash_point(const uint seed)
{
  return make_float2(unit_float(hash_pair(seed, 0)), unit_float(hash_pair(seed, 1)));
}
