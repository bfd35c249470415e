/* The volume stage: takes a path along its ray through whatever media lie there, and may scatter it on the way.
 *
 * Only scattering decides how far it gets. Absorption just dims it, so a clear medium adds no noise. */
#pragma once

#include "closure/phase.h"
#include "film/records.h"
#include "integrator/bounce.h"
#include "integrator/intersect.h"
#include "integrator/plan.h"
#include "integrator/shadow.h"

typedef struct {
  float distance;
  float3 absorption_depth, scattering_depth; /* The coefficients, integrated over the way so far. */
  bool scatters;
  Medium medium; /* Where it ends. */
} Flight;

/* Flies until the scattering depth of one channel reaches `depth`, or to the end of the ray. */
KS_INLINE Flight volume_fly(const KernelGlobals *kg, Path *path, const uint channel, const float depth)
{
  Flight flight = {0.0f, splat(0.0f), splat(0.0f), false};
  Crossings crossings;
  crossings_start(&crossings);
  Ray ray = path->ray;
  /* The only solid walls that lie before the hit are those that are hidden from this ray. */
  ray.kind = RAY_BOUNDARY | RAY_ENCLOSURE;

  for (bool crosses = true; crosses && !flight.scatters;) {
    /* A boundary that lies in the surface, as the bottom of a fog in the floor, is never reached. */
    crosses = SCENE_HAS(BOUNDARIES) && next_crossing(kg, ray, path->hit.distance * 0.9999f, &crossings);
    const float end = crosses ? crossings.last.distance : path->hit.distance;
    float step = end == FAR_AWAY ? 0.0f : end - flight.distance;

    flight.medium = media_sum(kg, &path->media, path->ray.kind);
    const float scattering = one_of_three(flight.medium.scattering, channel);
    const float depth_left = depth - one_of_three(flight.scattering_depth, channel);
    flight.scatters = SCENE_HAS(SCATTERING) && scattering > 0.0f && scattering * step > depth_left;
    if (flight.scatters) {
      step = depth_left / scattering;
    }
    else if (crosses) {
      media_cross(kg, &path->media, crossings.last.part, crossings.last.enters);
    }
    flight.distance += step;
    flight.absorption_depth += flight.medium.absorption * step;
    flight.scattering_depth += flight.medium.scattering * step;
  }
  return flight;
}

KS_INLINE void volume_scatter(const KernelGlobals *kg, Path *path, const Flight *flight, Shadow *shadow)
{
  const float3 before = path->ray.direction;
  const float g = flight->medium.anisotropy;
  const Receiver receiver = {path->ray.origin + before * flight->distance, splat(0.0f), path->ray.time};

  if (OPTION(light_sampling)) {
    const VertexPlan plan = plain_plan(path, true);
    const LightSample light = planned_light_sample(kg, &plan, &receiver, sampler_point(kg, path->sampler, path->vertex, DRAW_LIGHT));
    if (light.arrival.pdf != 0.0f && (light.visibility & RAY_DIFFUSE)) {
      const Ray ray = {receiver.position, light.arrival.direction, NONE, ray_kind(kg, path, RAY_SHADOW), receiver.time};
      const float phase = phase_evaluate(before, ray.direction, g);
      *shadow = shadow_to_light(kg, path, &light, 1.0f, ray, splat(phase), phase);
    }
  }

  const float3 after = phase_sample(before, g, sampler_point(kg, path->sampler, path->vertex++, DRAW_DIRECTION));
  const Ray ray = {receiver.position, after, NONE, ray_kind(kg, path, RAY_DIFFUSE), receiver.time};
  path->ray = ray;
  bounce(kg, path, phase_evaluate(before, after, g), receiver.normal);
}

KS_INLINE void stage_volume(const KernelGlobals *kg, Path *path, Shadow *shadow)
{
  const float3 share = channel_shares(path->throughput);
  const float2 u = sampler_point(kg, path->sampler, path->vertex, DRAW_MEDIUM);
  float u_channel = u.y;
  const Flight flight = volume_fly(kg, path, sample_one_of_three(share, &u_channel), -log(1.0f - u.x));

  const float3 density = exp(-flight.scattering_depth) * (flight.scatters ? flight.medium.scattering : splat(1.0f));
  path->throughput *= exp(-flight.absorption_depth) * density * (1.0f / dot(share, density));
  if (!flight.scatters) {
    path->stage = stage_at_end_of_ray(path);
    return;
  }

  path->stage = STAGE_FINISH;
  DEBUG_PROBE("position", path->ray.origin + path->ray.direction * flight.distance);
  if (path->vertex == 0) {
    record_guides(kg, path->work, path->sampler.index, splat(0.0f), path->throughput);
  }
  if (path->bounce <= (uint)OPTION(max_bounces)) {
    volume_scatter(kg, path, &flight, shadow);
  }
  else {
    DEBUG_END("max_bounces");
  }
}
