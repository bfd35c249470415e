/* Everything that a path carries from one stage to the next. A new field needs no change to the host. */
#pragma once

#include "bvh/ray.h"
#include "sample/sampler.h"

/* The stage that a path needs next. */
enum { STAGE_CAMERA, STAGE_INTERSECT, STAGE_BACKGROUND, STAGE_SURFACE, STAGE_SUBSURFACE, STAGE_FINISH };

/* A light sample that counts unless something blocks its ray. */
typedef struct {
  Ray ray;
  float distance;
  float3 radiance; /* Black where there is no sample. */
  uint opacity_seed;
} Shadow;

#if KS_EXPERIMENTAL
/* A random walk below a surface. */
typedef struct {
  float3 extinction, albedo;
  float roulette_below; /* The throughput under which the walk may be cut short. */
  uint object, steps;
} Walk;

/* A vertex that the path returns to, once for each branch. */
typedef struct {
  uint branch, branches; /* The next one, and how many there are. */
  float3 direction;
  Hit hit;
  Sampler sampler;
} Fork;
#endif

typedef struct {
  uint stage;
  uint work; /* Which of the launch's samples this is. */
  Sampler sampler;
  uint vertex; /* Vertices so far, which numbers the random draws. */
  uint bounce; /* Scattering events so far. A subsurface walk has two vertices, and is one bounce. */

  Ray ray;
  Hit hit;
  float3 throughput;
  float3 radiance;

  /* The previous vertex, for weighing a light that the ray hits against a light sample from there. */
  float ray_pdf; /* 0 if no light sample could have found it. */
  float3 receiver_normal;

#if KS_EXPERIMENTAL
  bool leaves_subsurface; /* `hit` is where a walk came out. */
  bool sampled_each_light;
  Walk walk;
  Fork fork;
#endif
} Path;

/* `bounces` counts as max_bounces does: 0 for emission and for direct light. */
KS_INLINE float3 clamp_indirect(const KernelGlobals *kg, const float3 radiance, const int bounces)
{
  const float limit = OPTION(clamp);
  if (limit > 0.0f && bounces > 0 && max_component(radiance) > limit) {
    return radiance * (limit / max_component(radiance));
  }
  return radiance;
}
