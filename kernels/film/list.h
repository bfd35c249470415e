/* The list of pixels that launches work through: those that are awake and still lack samples.
 *
 * It is sorted by squares of the picture, so that the rays in flight read the same parts of the scene. On a GPU the squares
 * come in a mixed order, so that a launch that was sized on the sky does not run long on the ground.
 * It is a counting sort: one launch counts each square's pixels, `sum_counts` follows, and another places them. */
#pragma once

#include "film/adaptive.h"

#define TILE_WIDTH 8
#define TILE_HEIGHT (LIST_TILE_PIXELS / TILE_WIDTH)
#define TILES_ACROSS (LIST_SQUARE_SIZE / TILE_WIDTH)
#define TILES_A_SQUARE (LIST_SQUARE_SIZE * LIST_SQUARE_SIZE / LIST_TILE_PIXELS)

/* One thread's part of a square. Its pixels stay together in the list, and so in a warp. */
typedef struct {
  uint square; /* Its place among the squares of the list. */
  uint left, top;
  uint wanted; /* A bit for each pixel. */
  uint least_samples;
} Tile;

KS_FUNC Tile list_tile(const KernelGlobals *kg, const uint index)
{
  Tile tile = {index / TILES_A_SQUARE, 0, 0, 0, NONE};
  if (tile.square >= kg->params.list_squares) {
    return tile;
  }
  const uint width = kg->params.width, squares_across = (width + LIST_SQUARE_SIZE - 1) / LIST_SQUARE_SIZE;
  const uint in_picture = tile.square * kg->params.list_step % kg->params.list_squares, in_square = index % TILES_A_SQUARE;
  tile.left = in_picture % squares_across * LIST_SQUARE_SIZE + in_square % TILES_ACROSS * TILE_WIDTH;
  tile.top = in_picture / squares_across * LIST_SQUARE_SIZE + in_square / TILES_ACROSS * TILE_HEIGHT;

  for (uint i = 0; i < LIST_TILE_PIXELS; i++) {
    const uint x = tile.left + i % TILE_WIDTH, y = tile.top + i / TILE_WIDTH;
    const bool is_awake = x < width && y < kg->params.height && flag_plane(kg, PLANE_AWAKE)[y * width + x] && is_in_region(kg, x, y);
    const uint samples = is_awake ? film_pixel(kg, y * width + x)->samples : NONE;
    tile.least_samples = min(tile.least_samples, samples);
    tile.wanted |= (uint)(samples < kg->params.sample_limit) << i;
  }
  return tile;
}

KS_INLINE void list_count(const KernelGlobals *kg, const Tile tile)
{
  if (tile.least_samples != NONE) {
    atomic_min_uint(&kg->counters->least_samples, tile.least_samples);
    atomic_add_uint(kg->key_counts + tile.square, (uint)popcount(tile.wanted));
  }
}

KS_INLINE void list_place(const KernelGlobals *kg, const Tile tile)
{
  if (tile.wanted == 0) {
    return;
  }
  uint place = atomic_add_uint(kg->key_counts + tile.square, (uint)popcount(tile.wanted));
  for (uint i = 0; i < LIST_TILE_PIXELS; i++) {
    if (tile.wanted >> i & 1) {
      kg->pixel_list[place++] = (tile.left + i % TILE_WIDTH) | (tile.top + i / TILE_WIDTH) << 16;
    }
  }
}
