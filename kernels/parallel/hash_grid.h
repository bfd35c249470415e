/* A hash grid: it gives each cell of space that is in use a slot, which indexes the caller's own buffers.
 *
 * The grid is a buffer of one uint for each slot, all 0 at first. Which slot a cell gets depends on the order of the
 * threads. What it holds does not, unless the grid is so full that some cells find no slot. */
#pragma once

#include "util/hash.h"

/* A cell is looked for in this many slots in a row. */
#define HASH_GRID_PROBES 32u

/* Two unrelated hashes of a cell: one says where to look for it, and the other tells it from the cells that it meets there. */
typedef struct {
  uint place, check;
} GridKey;

KS_INLINE uint hash_cell(const uint seed, const float3 cell, const uint tag)
{
  return hash_pair(hash_pair(hash_pair(hash_pair(seed, tag), (uint)(int)cell.x), (uint)(int)cell.y), (uint)(int)cell.z);
}

/* `tag` tells apart cells in one place, such as those of different sizes or for different normals. */
KS_INLINE GridKey grid_key(const float3 position, const float cell_size, const uint tag)
{
  const float3 cell = clamp(floor(position * (1.0f / cell_size)), -1e9f, 1e9f);
  const GridKey key = {hash_cell(0x68e31da4u, cell, tag), max(hash_cell(0xb5297a4du, cell, ~tag), 1u)};
  return key;
}

/* The cell's slot, or NONE if it has none. */
KS_FUNC uint grid_find(KS_GLOBAL const uint *grid, const uint slots, const GridKey key)
{
  for (uint probe = 0; probe < HASH_GRID_PROBES; probe++) {
    const uint slot = (key.place % slots + probe) % slots, seen = grid[slot];
    if (seen == key.check || seen == 0) {
      return seen == 0 ? NONE : slot;
    }
  }
  return NONE;
}

/* The same, but a cell that has no slot takes one. It is NONE only if the grid is full there. */
KS_FUNC uint grid_insert(KS_GLOBAL uint *grid, const uint slots, const GridKey key)
{
  for (uint probe = 0; probe < HASH_GRID_PROBES; probe++) {
    const uint slot = (key.place % slots + probe) % slots;
    /* A plain read is much quicker than an atomic, and a slot that is taken never changes. */
    const uint seen = grid[slot] != 0 ? grid[slot] : atomic_compare_swap_uint(grid + slot, 0u, key.check);
    if (seen == key.check || seen == 0) {
      return slot;
    }
  }
  return NONE;
}
