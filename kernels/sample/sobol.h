/* Owen-scrambled Sobol points, after Burley (2020). Every draw uses the first two dimensions,
 * and shuffles the order of the points with its own seed so that draws are independent. */
#pragma once

#include "util/hash.h"

/* A hash in which each bit depends only on the bits below it: an Owen scramble of the reversed value.
 * The constants are Vegdahl's. */
KS_INLINE uint sobol_scramble_reversed(uint x, const uint seed)
{
  x ^= x * 0x3d20adeau;
  x += seed;
  x *= (seed >> 16) | 1u;
  x ^= x * 0x05526c56u;
  return x ^ (x * 0x53a22864u);
}

/* The second dimension, reversed. Its matrix is Pascal's triangle modulo 2, which factors into five steps. */
KS_INLINE uint sobol_second_dimension(uint index)
{
  index ^= (index >> 1) & 0x55555555u;
  index ^= (index >> 2) & 0x33333333u;
  index ^= (index >> 4) & 0x0f0f0f0fu;
  index ^= (index >> 8) & 0x00ff00ffu;
  return index ^ (index >> 16);
}

KS_INLINE float2 sobol_point(const uint index, const uint seed)
{
  const uint shuffled = reverse_bits(sobol_scramble_reversed(reverse_bits(index), seed));
  const uint x = sobol_scramble_reversed(shuffled, hash_pair(seed, 0));
  const uint y = sobol_scramble_reversed(sobol_second_dimension(shuffled), hash_pair(seed, 1));
  return make_float2(unit_float(reverse_bits(x)), unit_float(reverse_bits(y)));
}
