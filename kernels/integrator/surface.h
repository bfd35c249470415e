/* The surface stage: adds emission, takes a light sample, and chooses where the path goes next. */
#pragma once

#include "integrator/emission.h"
#include "integrator/visit.h"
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
    return light_sample_one(kg, visit->light, receiver->position, u);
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
  const Scattering scattering = bsdf_evaluate(kg, &at->bsdf, frame_to_local(&at->frame, light.arrival.direction));
  const float pdf = light.arrival.pdf * visit->light_samples;
  const float3 radiance = light.arrival.radiance * scattering.value * (power_heuristic(pdf, scattering.pdf) / pdf);

  shadow->radiance = clamp_indirect(kg, path->throughput * radiance, path->bounce);
  shadow->ray = surface_ray(&at->surface, light.arrival.direction);
  shadow->distance = FAR_AWAY;
  shadow->opacity_seed = ~sampler_bits(visit->light_sampler, path->vertex, DRAW_OPACITY);
  if (!light.is_distant) {
    /* In units of the whole way, and stopping just short of the light. */
    shadow->ray.direction = light.target - shadow->ray.origin;
    shadow->distance = 0.9999f;
  }
}

/* Russian roulette. The root ends fewer dim paths than the throughput itself would, for less noise. */
KS_INLINE bool survives_roulette(const KernelGlobals *kg, Path *path)
{
  if (path->bounce <= (uint)OPTION(roulette_after)) {
    return true;
  }
  const float survival = fmin(sqrt(max_component(path->throughput)), 1.0f);
  path->throughput *= 1.0f / survival;
  return sampler_number(kg, path->sampler, path->vertex, DRAW_ROULETTE) < survival;
}

KS_INLINE void scatter(const KernelGlobals *kg, Path *path, const Shading *at, const Visit *visit)
{
  const float2 u = sampler_point(kg, path->sampler, path->vertex, DRAW_DIRECTION);
  uint lobe = LOBE_DIFFUSE;
  float u_lobe = 0.0f;
  if (SCENE_HAS(GLOSSY) || SCENE_HAS(GLASS) || (KS_EXPERIMENTAL && SCENE_HAS(SUBSURFACE))) {
    u_lobe = sampler_number(kg, path->sampler, path->vertex, DRAW_LOBE);
    lobe = visit->lobe != NONE ? visit->lobe : sample_one_of_four(at->bsdf.effort, &u_lobe);
  }
  path->vertex++;

#if KS_EXPERIMENTAL
  path->sampled_each_light = visit->light != NONE;
  if (OPTION(subsurface) && SCENE_HAS(SUBSURFACE) && lobe == LOBE_SUBSURFACE) {
    path->throughput *= at->bsdf.subsurface / at->bsdf.effort.w;
    subsurface_enter(path, &at->surface, &at->look, u);
    return;
  }
#endif

  const BsdfSample sample = bsdf_sample(kg, &at->bsdf, lobe, u, u_lobe);
  path->throughput *= sample.weight;
  path->ray = surface_ray(&at->surface, frame_to_world(&at->frame, sample.direction));
  path->ray_pdf = OPTION(light_sampling) ? sample.pdf / visit->light_samples : 0.0f;
  path->receiver_normal = at->receiver.normal;
  path->bounce++;

  /* Roulette would hide a NaN, and a ray made of them would visit every node. Hand it to the film to count. */
  const float all_values = sum_components(path->throughput + path->ray.direction);
  if (!is_finite(all_values)) {
    path->radiance = splat(all_values);
  }
  else if (!is_black(path->throughput) && survives_roulette(kg, path)) {
    path->stage = STAGE_INTERSECT;
  }
}

/* `shadow` is filled in if a light sample awaits its ray. */
KS_INLINE void stage_surface(const KernelGlobals *kg, Path *path, Shadow *shadow)
{
  bool from_inside = false, returning = false;
#if KS_EXPERIMENTAL
  from_inside = OPTION(subsurface) && SCENE_HAS(SUBSURFACE) && path->leaves_subsurface;
  returning = OPTION(integrator) == INTEGRATOR_BRANCHED && path->vertex == 0 && path->fork.branch > 0;
  path->leaves_subsurface = false;
#endif
  path->stage = STAGE_FINISH;

  /* A walk leaves through a white diffuse surface, seen from outside. */
  const float3 to_viewer = from_inside ? path->ray.direction : -path->ray.direction;
  Shading at;
  at.surface = surface_at(kg, &path->hit, to_viewer);
  at.look = from_inside ? look_lambert(splat(1.0f)) : look_at(kg, &at.surface);

  if (!from_inside && !returning) {
    add_surface_emission(kg, path, &at.surface);
    if (path->vertex == 0) {
      record_guides(kg, path->work, path->sampler.index, at.surface.normal, at.look.base_color);
    }
  }
  if (path->bounce > (uint)OPTION(max_bounces)) {
    return;
  }

  at.frame = frame_around(at.surface.normal);
  float3 view = frame_to_local(&at.frame, to_viewer);
  view.z = fmax(view.z, 1e-4f);
  at.bsdf = bsdf_create(kg, &at.look, view, at.surface.from_behind);
  if (bsdf_is_black(&at.bsdf)) {
    return;
  }
  at.receiver.position = at.surface.position + at.surface.geometric_normal * at.surface.margin;
  at.receiver.normal = SCENE_HAS(ROUGH_GLASS) && at.bsdf.glass > 0.0f ? splat(0.0f) : at.surface.normal;

  Visit visit = plain_visit(kg, path, &at.bsdf);
#if KS_EXPERIMENTAL
  if (OPTION(integrator) == INTEGRATOR_BRANCHED && path->vertex == 0) {
    visit = branched_visit(kg, path, &at.bsdf);
  }
#endif
  if (visit.samples_light) {
    sample_direct_light(kg, path, &at, &visit, shadow);
  }
  if (visit.scatters) {
    scatter(kg, path, &at, &visit);
  }
}
