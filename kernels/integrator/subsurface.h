/* Subsurface scattering as a random walk through the object's inside. Experimental.
 * Light enters and leaves diffusely, and scatters evenly in all directions in between. */
#pragma once

#include "bvh/intersect.h"
#include "integrator/state.h"
#include "sample/warp.h"
#include "scene/material.h"

/* The albedo of one event for which a deep slab shows `color`: van de Hulst's relation, inverted. */
KS_INLINE float3 single_scattering_albedo(const float3 color)
{
  const float3 s = 4.09712f + 4.20863f * color - sqrt(9.59217f + 41.6808f * color + 17.7126f * color * color);
  return fmax(1.0f - s * s, splat(0.0f));
}

/* A walk may pass from solid to solid this often, which keeps a path that is trapped between two from running for ever. */
#define MOST_VERTICES_OF_WALKS 2048

/* Starts a walk along `path->ray` through the object that `path->hit` lies on. `outward` is its normal there. */
KS_INLINE void walk_start(Path *path, const Surface *surface, const Look *look, const float3 outward)
{
  path->receiver_normal = outward;
  path->walk.extinction = 1.0f / fmax(look->subsurface_radius, splat(least_subsurface_radius(surface)));
  path->walk.albedo = single_scattering_albedo(look->subsurface_color);
  path->walk.roulette_below = 0.5f * max_component(path->throughput);
  path->walk.object = surface->part.object;
  path->walk.steps = 0;
  path->walk.entry = path->hit;
  path->stage = STAGE_SUBSURFACE;
}

KS_INLINE void subsurface_enter(Path *path, const Surface *surface, const Look *look, const float2 u)
{
  /* About the geometric normal, so that every walk really starts inside. */
  const Frame inward = frame_around(-surface->geometric_normal);
  path->ray.origin = surface->position + inward.normal * surface->margin;
  path->ray.direction = frame_to_world(&inward, sample_cosine_hemisphere(u));
  path->ray.skip = surface->key;
  walk_start(path, surface, look, surface->geometric_normal);
}

/* A walk has come out, and its ray has met `surface`. If that is the inside of another such solid, the two overlap
 * and the light never left them. So the walk goes on from the ray's start, and its bounce is taken back. */
KS_INLINE bool subsurface_resume(Path *path, const Surface *surface, const Look *look)
{
  if (!surface->from_behind || look->subsurface == 0.0f || surface->part.volume <= 0.0f || path->vertex > MOST_VERTICES_OF_WALKS) {
    return false;
  }
  path->bounce--;
  walk_start(path, surface, look, -surface->geometric_normal);
  return true;
}

KS_INLINE void subsurface_leave(Path *path)
{
  path->walk_exit = EXIT_AT_HIT;
  path->stage = STAGE_SURFACE;
}

KS_INLINE uint walk_seed(const Path *path) { return hash_pair(sampler_bits(path->sampler, path->vertex, DRAW_WALK), path->walk.steps); }

/* A step meets its own object alone, so that whatever overlaps that cannot end the walk. */
KS_INLINE Query walk_query(const Path *path)
{
  float u = unit_float(walk_seed(path));
  const float extinction = one_of_three(path->walk.extinction, sample_one_of_three(channel_shares(path->throughput), &u));
  const Query query = {QUERY_ONE_OBJECT, -log(1.0f - u) / extinction, 0, path->walk.object, path->walk.entry.instance, 0};
  return query;
}

/* Ends a step at `path->hit`. */
KS_INLINE void walk_land(const KernelGlobals *kg, Path *path)
{
  Walk *walk = &path->walk;
  const uint seed = walk_seed(path);
  const float distance = path->hit.distance;
  const float3 share = channel_shares(path->throughput), transmittance = exp(walk->extinction * -distance);
  walk->steps++;
  if (path->hit.triangle != NONE) {
    path->throughput *= transmittance * (1.0f / dot(share, transmittance));
    subsurface_leave(path);
    return;
  }

  const float3 density = walk->extinction * transmittance;
  path->throughput *= walk->albedo * density * (1.0f / dot(share, density));
  path->ray.origin += path->ray.direction * distance;
  path->ray.direction = sample_sphere(hash_point(seed));
  path->ray.skip = NONE;

  const float survival = fmin(max_component(path->throughput) / walk->roulette_below, 1.0f);
  if (unit_float(hash_pair(seed, 2)) >= survival) {
    path->stage = STAGE_FINISH;
    DEBUG_END("roulette");
    return;
  }
  path->throughput *= 1.0f / survival;

  /* A walk that is lost, as in an open mesh, comes out where it went in. Dropping it would darken pale materials. */
  if (walk->steps >= (uint)OPTION(subsurface_steps)) {
    path->hit = walk->entry;
    path->ray.direction = path->receiver_normal;
    subsurface_leave(path);
  }
}

KS_INLINE void stage_subsurface(const KernelGlobals *kg, Path *path)
{
  path->hit = intersect(kg, walk_query(path), path->ray);
  walk_land(kg, path);
}
