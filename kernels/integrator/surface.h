/* The surface stage: adds emission, takes a light sample, and chooses where the path goes next. */
#pragma once

#include "closure/bsdf.h"
#include "film/records.h"
#include "integrator/bounce.h"
#include "integrator/emission.h"
#include "integrator/fork.h"
#include "integrator/intersect.h"
#include "integrator/plan.h"
#include "integrator/shadow.h"
#include "integrator/wall.h"

/* How a path has come to a surface. Both are false for a ray that has just hit it. */
typedef struct {
  bool is_from_within; /* It comes out of the material, as a subsurface walk does, and leaves as from a white diffuse surface. */
  bool is_a_return;    /* It has been here before, and has counted the surface's emission then. */
} Approach;

/* The places where features attach, in the order in which the stage comes to them. */
HOOK(void, approach, (const KernelGlobals *kg, Path *path, Approach *approach))

/* The surface and its material are known. Returning true takes the path over, before the surface emits anything. */
HOOK(bool, surface, (const KernelGlobals *kg, Path *path, const ShadingPoint *at))

/* The path will scatter here, and the lobes are about to be set up from `at`. */
HOOK(void, shading, (const KernelGlobals *kg, Path *path, ShadingPoint *at))

/* The lobes are set up, and the plan may be changed. A path that does not scatter ends. */
HOOK(void, vertex, (const KernelGlobals *kg, Path *path, const ShadingPoint *at, Bsdf *bsdf, VertexPlan *plan))

/* A lobe is chosen. Returning true says that the feature has given the path its direction and its next stage. */
HOOK(bool, scatter, (const KernelGlobals *kg, Path *path, const ShadingPoint *at, const Bsdf *bsdf, const uint lobe, const float2 u))

KS_INLINE Receiver surface_receiver(const KernelGlobals *kg, const Surface *surface, const Bsdf *bsdf)
{
  const Receiver receiver = {surface->position + surface->geometric_normal * surface->margin,
                             bsdf_takes_light_from_behind(kg, bsdf) ? splat(0.0f) : surface->normal, surface->time};
  return receiver;
}

KS_INLINE void sample_direct_light(const KernelGlobals *kg, const Path *path, const ShadingPoint *at, const Bsdf *bsdf,
                                   const VertexPlan *plan, Shadow *shadow)
{
  const Receiver receiver = surface_receiver(kg, &at->surface, bsdf);
  const LightSample light = planned_light_sample(kg, plan, &receiver, sampler_point(kg, plan->light_sampler, path->vertex, DRAW_LIGHT));
  if (light.arrival.pdf == 0.0f) {
    return;
  }
  const float3 in_frame = frame_to_local(&at->frame, light.arrival.direction);
  const Scattering scattering = bsdf_evaluate(kg, bsdf, in_frame, light.visibility);
  const Ray ray = surface_ray(&at->surface, light.arrival.direction, in_frame.z < 0.0f, ray_kind(kg, path, RAY_SHADOW));
  *shadow = shadow_to_light(kg, path, &light, plan->light_samples, ray, scattering.value, scattering.pdf);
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

KS_INLINE void scatter(const KernelGlobals *kg, Path *path, const ShadingPoint *at, const Bsdf *bsdf, const VertexPlan *plan)
{
  const float2 u = sampler_point(kg, path->sampler, path->vertex, DRAW_DIRECTION);
  uint lobe = LOBE_DIFFUSE;
  float u_lobe = 0.0f;
  if (scene_has_several_lobes(kg)) {
    u_lobe = sampler_number(kg, path->sampler, path->vertex, DRAW_LOBE);
    lobe = plan->lobe != NONE ? plan->lobe : bsdf_choose_lobe(kg, bsdf, &u_lobe);
  }
  path->vertex++;
  DEBUG_PROBE("lobe", lobe);
  if (ANY_HOOK(scatter, (kg, path, at, bsdf, lobe, u))) {
    return;
  }

  BsdfSample sample = bsdf_sample(kg, bsdf, lobe, u, u_lobe);
  const bool passes = sample.kind == RAY_TRANSMISSION;
  const float3 direction = fold_sharp_sample(kg, &at->surface, frame_to_world(&at->frame, sample.direction), &sample);
  path->throughput *= sample.weight;
  path->ray = surface_ray(&at->surface, direction, passes, ray_kind(kg, path, sample.kind));
  if (passes) {
    media_pass_through(kg, &path->media, &at->surface, &path->hit);
  }
  bounce(kg, path, sample.pdf / plan->light_samples, surface_receiver(kg, &at->surface, bsdf).normal);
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
  Approach approach = {false, false};
  RUN_HOOKS(approach, (kg, path, &approach))
  path->stage = STAGE_FINISH;
  settle_hit(kg, path);

  const float3 to_viewer = approach.is_from_within ? path->ray.direction : -path->ray.direction;
  ShadingPoint at;
  at.surface = surface_at(kg, &path->hit, to_viewer, path->ray.time);
  at.material = approach.is_from_within ? lambert_material(splat(1.0f)) : material_at(kg, &at.surface);
  DEBUG_PROBE("part", at.surface.part_index);
  DEBUG_PROBE("position", at.surface.position);
  DEBUG_PROBE("normal", at.surface.normal);
  if (ANY_HOOK(surface, (kg, path, &at))) {
    return;
  }

  if (!approach.is_from_within && !approach.is_a_return) {
    add_surface_emission(kg, path, &at.surface);
    if (path->vertex == 0) {
      record_guides(kg, path->work, path->sampler.index, at.surface.normal, at.material.base_color);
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
      path->radiance += path->throughput * at.material.base_color;
    }
    DEBUG_END("the material is unlit");
    return;
  }
  const Wall wall = wall_at(kg, &path->media, &at.surface, &path->hit, &at.material);
  if (wall.is_displaced) {
    pass_displaced_wall(kg, path, &at.surface);
    return;
  }
  if (path->bounce > (uint)OPTION(max_bounces)) {
    DEBUG_END("max_bounces");
    return;
  }

  at.frame = frame_around(at.surface.normal);
  at.eta = wall.eta;
  RUN_HOOKS(shading, (kg, path, &at))
  float3 view = frame_to_local(&at.frame, to_viewer);
  view.z = fmax(view.z, 1e-4f);
  Bsdf bsdf = bsdf_create(kg, &at, view);
  if (bsdf_total_weight(kg, &bsdf) == 0.0f || (SCENE_HAS(MEDIA) && is_black(path->throughput))) {
    DEBUG_END("all light is absorbed");
    return;
  }

  VertexPlan plan = plain_plan(path, OPTION(light_sampling) && bsdf_takes_light(kg, &bsdf));
  RUN_HOOKS(vertex, (kg, path, &at, &bsdf, &plan))
  if (plan.samples_light) {
    sample_direct_light(kg, path, &at, &bsdf, &plan, shadow);
  }
  if (plan.scatters) {
    scatter(kg, path, &at, &bsdf, &plan);
  }
}
