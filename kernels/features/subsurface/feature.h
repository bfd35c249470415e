/* Subsurface scattering as a random walk through the object's inside.
 * Light enters and leaves diffusely, and scatters evenly in all directions in between. */
#pragma once

#include "integrator/stages.h"

/* The albedo of one event for which a deep slab shows `color`: van de Hulst's relation, inverted. */
KS_INLINE float3 single_scattering_albedo(const float3 color)
{
  const float3 s = 4.09712f + 4.20863f * color - sqrt(9.59217f + 41.6808f * color + 17.7126f * color * color);
  return fmax(1.0f - s * s, splat(0.0f));
}

/* Light that travels no further than this below a surface is lost in rounding errors. */
KS_INLINE float least_subsurface_radius(const Surface *surface) { return 16.0f * surface->margin; }

KS_INLINE void subsurface_on_material(const KernelGlobals *kg, const Surface *surface, SurfaceMaterial *material)
{
  KS_GLOBAL const Material *stored = kg->materials + surface->part.material;
  material->subsurface.radius = unpack3(stored->subsurface_radius) * OPTION(subsurface_scale);
  material->subsurface.color = unpack3(stored->subsurface_color) * material->tint;
  material->subsurface.share = max_component(material->subsurface.radius) > least_subsurface_radius(surface) ? stored->subsurface : 0.0f;
}

/* The lobe only takes its share of the light. No light sample can reach it, and choosing it starts a walk. */
KS_INLINE LobeWeight subsurface_lobe_setup(const KernelGlobals *kg, Bsdf *bsdf, const ShadingPoint *at, float *rest)
{
  bsdf->subsurface = *rest * at->material.subsurface.share;
  *rest -= bsdf->subsurface;
  return lobe_weight(bsdf->subsurface, true);
}

KS_INLINE LobeValue subsurface_lobe_evaluate(const KernelGlobals *kg, const Bsdf *bsdf, const float3 l) { return no_value(); }

KS_INLINE LobeSample subsurface_lobe_sample(const KernelGlobals *kg, const Bsdf *bsdf, const float2 u, const float u_choice)
{
  return smooth_sample(splat(0.0f), false, splat(0.0f));
}

/* A walk may pass from solid to solid this often, which keeps a path that is trapped between two from running for ever. */
#define MOST_VERTICES_OF_WALKS 2048

/* Starts a walk along `path->ray` through the object that `path->hit` lies on. `outward` is its normal there.
 * A walk takes no light samples, so it keeps that in the place of the receiver's normal. */
KS_INLINE void walk_start(Path *path, const Surface *surface, const SurfaceMaterial *material, const float3 outward)
{
  path->receiver_normal = outward;
  path->subsurface.extinction = 1.0f / fmax(material->subsurface.radius, splat(least_subsurface_radius(surface)));
  path->subsurface.albedo = single_scattering_albedo(material->subsurface.color);
  path->subsurface.roulette_below = 0.5f * max_component(path->throughput);
  path->subsurface.object = surface->part.object;
  path->subsurface.steps = 0;
  path->subsurface.entry = path->hit;
  path->stage = STAGE_SUBSURFACE;
}

KS_INLINE bool subsurface_on_scatter(const KernelGlobals *kg, Path *path, const ShadingPoint *at, const Bsdf *bsdf, const uint lobe,
                                     const float2 u)
{
  if (lobe != LOBE_SUBSURFACE) {
    return false;
  }
  path->throughput *= bsdf->subsurface / bsdf->selection_weights[LOBE_SUBSURFACE];
  /* About the geometric normal, so that every walk really starts inside. */
  const Frame inward = frame_around(-at->surface.geometric_normal);
  path->ray.origin = at->surface.position + inward.normal * at->surface.margin;
  path->ray.direction = frame_to_world(&inward, sample_cosine_hemisphere(u));
  path->ray.skip = at->surface.key;
  walk_start(path, &at->surface, &at->material, at->surface.geometric_normal);
  return true;
}

KS_INLINE void subsurface_on_path_start(const KernelGlobals *kg, Path *path) { path->subsurface.exit_vertex = 0; }

KS_INLINE void subsurface_leave(Path *path)
{
  path->subsurface.exit_vertex = path->vertex;
  path->stage = STAGE_SURFACE;
}

KS_INLINE void subsurface_on_approach(const KernelGlobals *kg, Path *path, Approach *approach)
{
  approach->is_from_within = path->vertex > 0 && path->vertex == path->subsurface.exit_vertex;
}

/* If the ray from a walk's exit meets the inside of another such solid, the two overlap and the light never left them.
 * So the walk goes on from the ray's start, and its bounce is taken back. */
KS_INLINE bool subsurface_on_surface(const KernelGlobals *kg, Path *path, const ShadingPoint *at)
{
  const bool follows_a_walk = path->vertex > 1 && path->vertex == path->subsurface.exit_vertex + 1;
  const bool is_inside_another = at->surface.from_behind && at->material.subsurface.share > 0.0f && at->surface.part.volume > 0.0f;
  if (!follows_a_walk || !is_inside_another || path->vertex > MOST_VERTICES_OF_WALKS) {
    return false;
  }
  path->bounce--;
  walk_start(path, &at->surface, &at->material, -at->surface.geometric_normal);
  return true;
}

KS_INLINE uint walk_seed(const Path *path) { return hash_pair(sampler_bits(path->sampler, path->vertex, DRAW_FEATURE), path->subsurface.steps); }

/* A step meets its own object alone, so that whatever overlaps that cannot end the walk. */
KS_INLINE Query stage_subsurface_query(const KernelGlobals *kg, const Path *path, const Shadow *shadow)
{
  float u = unit_float(walk_seed(path));
  const float extinction = one_of_three(path->subsurface.extinction, sample_one_of_three(channel_shares(path->throughput), &u));
  const Query query = {QUERY_ONE_OBJECT, -log(1.0f - u) / extinction, 0, path->subsurface.object, path->subsurface.entry.instance, 0};
  return query;
}

/* A step ends at the surface, or else where the light scatters. */
KS_INLINE void stage_subsurface_land(const KernelGlobals *kg, Path *path, Shadow *shadow, const Hit hit)
{
  path->hit = hit;
  Walk *walk = &path->subsurface;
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
