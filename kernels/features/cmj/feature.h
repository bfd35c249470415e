/* Correlated multi-jittered points, after Kensler (2013).
 *
 * CMJ is stratified only as a whole set, so samples come in sets of a fixed size, each with a fresh seed.
 * A set is visited in random order: every point is uniform on its own, and stopping anywhere is unbiased. */
#pragma once

#include "util/hash.h"

/* Element `i` of a random permutation of 0 to `size` - 1. */
KS_FUNC uint cmj_permute(uint i, const uint size, const uint seed)
{
  /* Permute the next power of two, and walk the cycle until it comes back in range. */
  const uint bits = 32 - clz((size - 1) | 1u);
  const uint mask = (1u << bits) - 1;
  do {
    uint key = seed;
    for (int round = 0; round < 3; round++) {
      i = ((i ^ (key >> 16)) * ((key >> 4) | 1u)) & mask;
      i ^= i >> ((bits + 1) / 2);
      key = key * 0x2c9277b5u + 0xac564b05u;
    }
  } while (i >= size);

  /* The rotation makes each element uniform, however weak the shuffle of a tiny set is. */
  return (i + hash_uint(seed) % size) % size;
}

KS_FUNC float2 cmj_point(const uint index, const uint set_size, const uint seed)
{
  const uint set_seed = hash_pair(seed, index / set_size);
  const uint columns = (uint)sqrt((float)set_size + 0.5f);
  const uint rows = (set_size + columns - 1) / columns;

  const uint cell = cmj_permute(index % set_size, set_size, hash_pair(set_seed, 0));
  const uint column = cmj_permute(cell % columns, columns, hash_pair(set_seed, 1));
  const uint subcolumn = cmj_permute(cell / columns, rows, hash_pair(set_seed, 2));
  const float2 jitter = hash_point(hash_pair(set_seed, 3 + cell));

  const float x = ((float)column + ((float)subcolumn + jitter.x) / (float)rows) / (float)columns;
  const float y = ((float)cell + jitter.y) / (float)set_size;
  return make_float2(fmin(x, BELOW_ONE), fmin(y, BELOW_ONE));
}

KS_INLINE bool cmj_on_sampler_point(const KernelGlobals *kg, const uint index, const uint seed, float2 *point)
{
  *point = cmj_point(index, OPTION(cmj_set_size), seed);
  return true;
}
