/* A radiance cache. It is biased: all points in a cell of a hash grid share one estimate of the light that falls on them.
 *
 * A path that bounces diffusely onto a matt surface looks up the cell there. If the cell knows its light, the path takes
 * that and ends. Otherwise it goes on, and teaches the cell whatever it finds from there. */
#pragma once

#include "film/view.h"
#include "integrator/stages.h"
#include "parallel/hash_grid.h"

/* A cell is trusted once this many paths have taught it. */
#define CACHE_LEAST_PATHS 32u

/* Tells its random numbers from those of other features. */
#define CACHE_SALT 0xcac4eu

/* Cells grow with the distance from the camera, in powers of two. So each covers about as much of the picture. */
KS_INLINE float cache_cell_size(const KernelGlobals *kg, const float3 position)
{
  const float height = 2.0f * (kg->params.camera.half_height + kg->params.camera.half_slope * length(position - unpack3(kg->params.camera.position)));
  return as_float(as_uint(fmax(height * OPTION(cache_cell_size), 1e-20f)) & 0x7f800000u);
}

/* The two sides of a wall, and the walls of a corner, get cells of their own. */
KS_INLINE GridKey cache_key(const KernelGlobals *kg, const float3 position, const float3 normal)
{
  const float size = cache_cell_size(kg, position);
  const float3 facing = round(normal * 1.4f) + 1.0f;
  /* The shift keeps a floor at a round height off the border between two cells. */
  return grid_key(position + 0.37f * size, size, as_uint(size) | (uint)(facing.x + 3.0f * facing.y + 9.0f * facing.z));
}

/* The light that a white surface would send on from there. Its w is 1 if the cell is trusted, and all of it is 0 if not. */
KS_INLINE float4 cached_light(const KernelGlobals *kg, const GridKey key)
{
  const uint slot = grid_find(kg->cache_grid, OPTION(cache_slots), key);
  return slot == NONE ? make_float4(0.0f, 0.0f, 0.0f, 0.0f) : kg->cache_light[slot];
}

KS_INLINE void radiance_cache_on_path_start(const KernelGlobals *kg, Path *path) { path->radiance_cache.slot = NONE; }

KS_INLINE void radiance_cache_on_vertex(const KernelGlobals *kg, Path *path, const ShadingPoint *at, Bsdf *bsdf, VertexPlan *plan)
{
  /* The camera and mirrors would show the cells. So would a ray that is shorter than one, and a shadow catcher needs true shadows. */
  const bool is_far_enough = path->hit.distance > 2.0f * cache_cell_size(kg, at->surface.position);
  const bool is_matt = bsdf->selection_weights[LOBE_DIFFUSE] > 0.8f && !is_black(at->material.base_color);
  if (path->bounce == 0 || path->ray.kind != RAY_DIFFUSE || !is_matt || !is_far_enough || path->sees != SEES_OBJECT) {
    return;
  }
  CacheLesson *lesson = &path->radiance_cache;
  const GridKey key = cache_key(kg, at->surface.position, at->surface.normal);
  const float4 light = cached_light(kg, key);
  const float3 carried = path->throughput * at->material.base_color;
  const float u = sampler_number(kg, sampler_variant(path->sampler, CACHE_SALT), path->vertex, DRAW_FEATURE);

  if (lesson->slot == NONE && (light.w == 0.0f || u < OPTION(cache_learning_share))) {
    lesson->slot = grid_insert(kg->cache_grid, OPTION(cache_slots), key);
    lesson->carried = carried;
    lesson->radiance_before = path->radiance;
  }
  else if (light.w > 0.0f) {
    path->radiance += carried * xyz(light);
    plan->samples_light = plan->scatters = false;
    DEBUG_END("the radiance cache knows the rest");
  }
}

KS_INLINE void radiance_cache_on_path_end(const KernelGlobals *kg, Path *path)
{
  const CacheLesson *lesson = &path->radiance_cache;
  if (lesson->slot == NONE || !is_finite3(path->radiance)) {
    return;
  }
  KS_GLOBAL CacheSums *sums = BUFFER(cache_sums) + lesson->slot;
  const float3 found = path->radiance - lesson->radiance_before;
  for (uint channel = 0; channel < 3; channel++) {
    fixed_sum_add(sums->found + channel, one_of_three(found, channel));
    fixed_sum_add(sums->carried + channel, one_of_three(lesson->carried, channel));
  }
  atomic_add_uint(&sums->paths, 1u);
}

/* A ratio of sums stays right where some paths carry nothing in a channel, as those from a red wall do. */
KS_INLINE float learned_light(KS_GLOBAL const CacheSums *sums, const uint channel)
{
  return fixed_sum_value(sums->found[channel]) / fmax(fixed_sum_value(sums->carried[channel]), 1e-6f);
}

KS_PASS(resolve_cache)
{
  KS_GLOBAL const CacheSums *sums = BUFFER(cache_sums) + index;
  if (sums->paths >= CACHE_LEAST_PATHS) {
    kg->cache_light[index] = make_float4(learned_light(sums, 0), learned_light(sums, 1), learned_light(sums, 2), 1.0f);
  }
}

KS_FUNC float3 view_cached_light(const KernelGlobals *kg, const uint index)
{
  const float3 normal = normalize_or(view_normal(kg, index), splat(0.0f));
  return xyz(cached_light(kg, cache_key(kg, view_position(kg, index), normal))) * view_albedo(kg, index);
}
