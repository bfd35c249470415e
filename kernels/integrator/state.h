/* Everything that a path carries from one stage to the next. A new field needs no change to the host, and a feature declares its own. */
#pragma once

#include "bvh/ray.h"
#include "generated/feature_types.h"
#include "sample/sampler.h"
#include "scene/media.h"

/* A light sample that counts as far as its ray gets through. */
typedef struct {
  uint is_waiting; /* For its ray, which comes before anything else that the path needs. */
  Ray ray;
  float distance;
  float3 radiance;
  Media media;
} Shadow;

/* A vertex that the path returns to when it has ended. */
typedef struct {
  float3 direction, throughput;
  Hit hit;
  Sampler sampler;
  Media media;
} Fork;

/* What the camera ray met, in a picture with alpha. On a shadow catcher, the path is traced twice. */
enum { SEES_OBJECT, SEES_BACKGROUND, SEES_CATCHER, SEES_UNSHADOWED_CATCHER };

/* The split kernel copies it word by word, so a flag is a uint rather than a bool. */
typedef struct {
  uint stage; /* The one that it needs next. */
  uint work;  /* Which of the launch's samples this is. */
  Sampler sampler;
  uint vertex; /* Vertices so far, which numbers the random draws. */
  uint bounce; /* Scattering events so far. A subsurface walk has two vertices, and is one bounce. */

  Ray ray;
  Hit hit;
  Media media;
  float3 throughput;
  float3 radiance;

  /* The previous vertex, for weighing a light that the ray hits against a light sample from there. */
  float ray_pdf; /* 0 if no light sample could have found it. */
  float3 receiver_normal;

  Fork fork;
  uint sees;
  float shadowed; /* The brightness that the first of a catcher's two paths found. */

  FEATURE_FIELDS(path)
} Path;

KS_INLINE void clear_feature_fields(Path *path)
{
  const Path blank = {0};
#define CLEAR_FIELD(type, name) path->name = blank.name;
  KS_FIELDS_path(CLEAR_FIELD)
}

/* A sample starts at the camera. The features' fields are all 0. */
HOOK(void, sample_start, (const KernelGlobals *kg, Path *path))

/* A path starts: at the camera, or again from its fork. */
HOOK(void, path_start, (const KernelGlobals *kg, Path *path))

/* Whether a stage traces a ray of the path's own that does not just look for the next surface, as a step of a subsurface walk does. */
KS_INLINE bool is_a_stepping_stage(const KernelGlobals *kg, const uint stage)
{
#define OR_STEPS_RAY(STAGE, needed) || (STAGE != STAGE_INTERSECT && STAGE != STAGE_SHADOW && needed && stage == STAGE)
#define OR_STEPS_SHADE(STAGE, needed)
#define OR_STEPS(name, STAGE, KIND, needed, lanes) OR_STEPS_##KIND(STAGE, needed)
  return false STAGES(OR_STEPS);
}

/* The rays of a catcher's second path have bits of their own, which only catchers and lamps show. */
KS_INLINE uint ray_kind(const KernelGlobals *kg, const Path *path, const uint kind)
{
  return SCENE_HAS(CATCHERS) && path->sees == SEES_UNSHADOWED_CATCHER ? kind << UNSHADOWED_SHIFT : kind;
}

/* `bounces` counts as max_bounces does: 0 for emission and for direct light. */
KS_INLINE float3 clamp_indirect(const KernelGlobals *kg, const float3 radiance, const int bounces)
{
  const float limit = OPTION(clamp);
  if (limit > 0.0f && bounces > 0 && max_component(radiance) > limit) {
    return radiance * (limit / max_component(radiance));
  }
  return radiance;
}
