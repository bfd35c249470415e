/* The surface stage: adds emission, takes a light sample, and chooses where the path goes next. */
#pragma once

#include "film/records.h"
#include "integrator/bounce.h"
#include "integrator/emission.h"
#include "integrator/fork.h"
#include "integrator/intersect.h"
#include "integrator/shadow.h"
#include "integrator/visit.h"
#include "integrator/wall.h"
#if KS_EXPERIMENTAL
#  include "integrator/branched.h"
#  include "integrator/subsurface.h"
#endif

/* A vertex, ready for scattering. */
typedef struct {
  Surface surface;
  Look look;
  Frame frame;
  Bsdf bsdf;
  Receiver receiver;
} Shading;

KS_INLINE LightSample visit_light_sample(const KernelGlobals *kg, const Visit *visit, const Receiver *receiver, const float2 u)
{
#if KS_EXPERIMENTAL
  if (visit->light != NONE) {
    return light_sample_one(kg, visit->light, receiver, u);
  }
#endif
  return light_sample(kg, receiver, u);
}

KS_INLINE void sample_direct_light(const KernelGlobals *kg, const Path *path, const Shading *at, const Visit *visit, Shadow *shadow)
{
  const float2 u = sampler_point(kg, visit->light_sampler, path->vertex, DRAW_LIGHT);
  const LightSample light = visit_light_sample(kg, visit, &at->receiver, u);
  if (light.arrival.pdf == 0.0f) {
    return;
  }
  const float3 in_frame = frame_to_local(&at->frame, light.arrival.direction);
  const Scattering scattering = bsdf_evaluate(kg, &at->bsdf, in_frame, light.visibility);
  const Ray ray = surface_ray(&at->surface, light.arrival.direction, in_frame.z < 0.0f, ray_kind(kg, path, RAY_SHADOW));
  *shadow = shadow_to_light(kg, path, &light, visit->light_samples, ray, scattering.value, scattering.pdf);
  if (SCENE_HAS(MEDIA) && in_frame.z < 0.0f) {
    media_pass_through(kg, &shadow->media, &at->surface, &path->hit);
  }
}

/* A shading normal can aim a ray into its own surface. A broad lobe finds its way out at the next bounce, but a sharp one
 * would skim along until the bounces ran out. So the surface mirrors it at once, to where no light sample looks. */
KS_INLINE float3 fold_sharp_sample(const KernelGlobals *kg, const Surface *surface, const float3 direction, BsdfSample *sample)
{
  const float height = dot(direction, surface->geometric_normal);
  const bool normals_differ = SCENE_HAS(SMOOTH_NORMALS) || SCENE_HAS(NORMAL_MAPS) || SCENE_HAS(COAT);
  if (normals_differ && sample->is_sharp && (height < 0.0f) != (sample->kind == RAY_TRANSMISSION)) {
    sample->pdf = 0.0f;
    return direction - surface->geometric_normal * (2.0f * height);
  }
  return direction;
}

KS_INLINE void scatter(const KernelGlobals *kg, Path *path, const Shading *at, const Visit *visit)
{
  const float2 u = sampler_point(kg, path->sampler, path->vertex, DRAW_DIRECTION);
  uint lobe = LOBE_DIFFUSE;
  float u_lobe = 0.0f;
  if (SCENE_HAS(GLOSSY) || SCENE_HAS(GLASS) || has_subsurface(kg)) {
    u_lobe = sampler_number(kg, path->sampler, path->vertex, DRAW_LOBE);
    lobe = visit->lobe != NONE ? visit->lobe : sample_one_of_four(at->bsdf.effort, &u_lobe);
  }
  path->vertex++;
  DEBUG_PROBE("lobe", lobe);

#if KS_EXPERIMENTAL
  path->sampled_each_light = visit->light != NONE;
  if (has_subsurface(kg) && lobe == LOBE_SUBSURFACE) {
    path->throughput *= at->bsdf.subsurface / at->bsdf.effort.w;
    subsurface_enter(path, &at->surface, &at->look, u);
    return;
  }
#endif

  BsdfSample sample = bsdf_sample(kg, &at->bsdf, lobe, u, u_lobe);
  const bool passes = sample.kind == RAY_TRANSMISSION;
  const float3 direction = fold_sharp_sample(kg, &at->surface, frame_to_world(&at->frame, sample.direction), &sample);
  path->throughput *= sample.weight;
  path->ray = surface_ray(&at->surface, direction, passes, ray_kind(kg, path, sample.kind));
  if (passes) {
    media_pass_through(kg, &path->media, &at->surface, &path->hit);
  }
  bounce(kg, path, sample.pdf / visit->light_samples, at->receiver.normal);
}

/* The ray goes straight on, which is no bounce. Shadow rays stop at this wall, so no light sample competes with it. */
KS_INLINE void pass_displaced_wall(const KernelGlobals *kg, Path *path, const Surface *surface)
{
  const uint kind = path->ray.kind;
  path->ray = surface_ray(surface, path->ray.direction, true, kind);
  media_pass_through(kg, &path->media, surface, &path->hit);
  path->ray_pdf = 0.0f;
  path->vertex++;
  path->stage = STAGE_INTERSECT;
}

KS_INLINE void stage_surface(const KernelGlobals *kg, Path *path, Shadow *shadow)
{
  const bool returning = is_branched(kg) && path->vertex == 0 && path->fork.branch > 0;
  bool from_inside = false;
#if KS_EXPERIMENTAL
  from_inside = has_subsurface(kg) && path->walk_exit == EXIT_AT_HIT;
  const bool follows_walk = has_subsurface(kg) && path->walk_exit == EXIT_AT_RAY_START;
  path->walk_exit = from_inside ? EXIT_AT_RAY_START : EXIT_NOWHERE;
#endif
  path->stage = STAGE_FINISH;
  settle_hit(kg, path);

  /* A walk leaves through a white diffuse surface, seen from outside. */
  const float3 to_viewer = from_inside ? path->ray.direction : -path->ray.direction;
  Shading at;
  at.surface = surface_at(kg, &path->hit, to_viewer, path->ray.time);
  at.look = from_inside ? look_lambert(splat(1.0f)) : look_at(kg, &at.surface);
  DEBUG_PROBE("part", at.surface.part_index);
  DEBUG_PROBE("position", at.surface.position);
  DEBUG_PROBE("normal", at.surface.normal);

#if KS_EXPERIMENTAL
  if (follows_walk && path->vertex > 0 && subsurface_resume(path, &at.surface, &at.look)) {
    return;
  }
#endif
  if (!from_inside && !returning) {
    add_surface_emission(kg, path, &at.surface);
    if (path->vertex == 0) {
      record_guides(kg, path->work, path->sampler.index, at.surface.normal, at.look.base_color);
      if (path->sampler.index == (uint)OPTION(first_sample)) {
        record_first_hit(kg, path->work, at.surface.position, at.surface.part_index);
      }
      if (may_fork(kg)) {
        save_fork(path);
      }
      if (SCENE_HAS(CATCHERS) && at.surface.part.catches_shadows && path->sees == SEES_OBJECT) {
        path->sees = SEES_CATCHER;
      }
    }
  }
  if (SCENE_HAS(UNLIT) && kg->materials[at.surface.part.material].unlit) {
    if (path->vertex == 0 || path->ray.kind != ray_kind(kg, path, RAY_DIFFUSE)) {
      path->radiance += path->throughput * at.look.base_color;
    }
    DEBUG_END("the material is unlit");
    return;
  }
  const Wall wall = wall_at(kg, &path->media, &at.surface, &path->hit, &at.look);
  if (wall.is_displaced) {
    pass_displaced_wall(kg, path, &at.surface);
    return;
  }
  if (path->bounce > (uint)OPTION(max_bounces)) {
    DEBUG_END("max_bounces");
    return;
  }

  at.frame = frame_around(at.surface.normal);
  float3 view = frame_to_local(&at.frame, to_viewer);
  view.z = fmax(view.z, 1e-4f);
  at.bsdf = bsdf_create(kg, &at.look, view, frame_to_local(&at.frame, at.surface.coat_normal), wall.eta);
  if (bsdf_is_black(&at.bsdf) || (SCENE_HAS(MEDIA) && is_black(path->throughput))) {
    DEBUG_END("all light is absorbed");
    return;
  }
  at.receiver.position = at.surface.position + at.surface.geometric_normal * at.surface.margin;
  at.receiver.normal = SCENE_HAS(ROUGH_GLASS) && at.bsdf.glass > 0.0f ? splat(0.0f) : at.surface.normal;
  at.receiver.time = at.surface.time;

  Visit visit = plain_visit(kg, path, &at.bsdf);
#if KS_EXPERIMENTAL
  if (is_branched(kg) && path->vertex == 0) {
    visit = branched_visit(kg, path, &at.bsdf);
  }
#endif
  if (visit.samples_light) {
    sample_direct_light(kg, path, &at, &visit, shadow);
  }
  if (visit.scatters) {
    scatter(kg, path, &at, &visit);
  }
  else {
    DEBUG_END("this branch only samples a light");
  }
}
