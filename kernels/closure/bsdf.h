/* A material's lobes together. LOBES(X) is the one list of them, and writes X out for each. So every index is a constant,
 * which keeps a Bsdf in registers, and a lobe that the scene does not need leaves no code. */
#pragma once

#include "closure/coat.h"
#include "closure/diffuse.h"
#include "closure/glass.h"
#include "closure/glossy.h"
#include "closure/sheen.h"

typedef struct {
  float3 value;
  float pdf;      /* Of all lobes together, each times its selection weight. */
  float kind_pdf; /* Of the lobes that `value` holds. */
} Scattering;

typedef struct {
  float3 direction;
  float3 weight; /* Black if the sample failed. */
  float pdf;     /* 0 for a smooth lobe, which no light sample can reach. */
  uint kind;     /* RAY_DIFFUSE, RAY_GLOSSY or RAY_TRANSMISSION. */
  bool is_sharp; /* The lobe is a mirror, or nearly one. */
} BsdfSample;

KS_INLINE float bsdf_total_weight(const KernelGlobals *kg, const Bsdf *bsdf)
{
  float total = 0.0f;
#define ADD_WEIGHT(name, LOBE, KIND, needed) if (needed) total += bsdf->selection_weights[LOBE];
  LOBES(ADD_WEIGHT)
  return total;
}

/* A BSDF has its view, and its lobes are about to be set up. The features' fields are all 0. */
HOOK(void, bsdf, (const KernelGlobals *kg, Bsdf *bsdf, const ShadingPoint *at))

/* `view` is in the frame of `at`. */
KS_INLINE Bsdf bsdf_create(const KernelGlobals *kg, const ShadingPoint *at, const float3 view)
{
  Bsdf bsdf = {view, ggx_alpha(at->material.roughness)};
  RUN_HOOKS(bsdf, (kg, &bsdf, at))
  float rest = 1.0f;
#define SET_UP(name, LOBE, KIND, needed) \
  if (needed) { \
    const LobeWeight weight = name##_lobe_setup(kg, &bsdf, at, &rest); \
    bsdf.selection_weights[LOBE] = weight.albedo; \
    bsdf.is_rough[LOBE] = !weight.is_smooth && weight.albedo != 0.0f; \
  }
  LOBES(SET_UP)

  const float scale = 1.0f / fmax(bsdf_total_weight(kg, &bsdf), 1e-20f);
#define NORMALIZE(name, LOBE, KIND, needed) if (needed) bsdf.selection_weights[LOBE] *= scale;
  LOBES(NORMALIZE)
  return bsdf;
}

/* Whether a light sample can contribute at all. */
KS_INLINE bool bsdf_takes_light(const KernelGlobals *kg, const Bsdf *bsdf)
{
#define OR_IS_ROUGH(name, LOBE, KIND, needed) | (needed && bsdf->is_rough[LOBE])
  return false LOBES(OR_IS_ROUGH);
}

KS_INLINE bool bsdf_takes_light_from_behind(const KernelGlobals *kg, const Bsdf *bsdf)
{
#define OR_TRANSMITS(name, LOBE, KIND, needed) | (KIND == KIND_TRANSMISSION && needed && bsdf->is_rough[LOBE])
  return false LOBES(OR_TRANSMITS);
}

/* If not, every surface in the scene is diffuse, and choosing a lobe needs no random number. */
KS_INLINE bool scene_has_several_lobes(const KernelGlobals *kg)
{
#define OR_IS_ANOTHER(name, LOBE, KIND, needed) || (LOBE != LOBE_DIFFUSE && needed)
  return false LOBES(OR_IS_ANOTHER);
}

/* Picks a lobe by the selection weights. `u` comes back uniform again, for the lobe's own choices. */
KS_INLINE uint bsdf_choose_lobe(const KernelGlobals *kg, const Bsdf *bsdf, float *u)
{
  const float target = *u * bsdf_total_weight(kg, bsdf);
  float below = 0.0f, start = 0.0f, width = 1.0f;
  uint lobe = LOBE_DIFFUSE;
#define CHOOSE(name, LOBE, KIND, needed) \
  if (needed) { \
    const bool is_reached = (target >= below) & (bsdf->selection_weights[LOBE] > 0.0f); \
    lobe = is_reached ? LOBE : lobe; \
    start = is_reached ? below : start; \
    width = is_reached ? bsdf->selection_weights[LOBE] : width; \
    below += bsdf->selection_weights[LOBE]; \
  }
  LOBES(CHOOSE)
  *u = fmin((target - start) / width, BELOW_ONE);
  return lobe;
}

KS_INLINE uint ray_kind_of_lobe(const uint kind, const bool transmits)
{
  return transmits ? RAY_TRANSMISSION : kind == KIND_DIFFUSE ? RAY_DIFFUSE : RAY_GLOSSY;
}

/* Every rough lobe, for light from `l`. Where objects hide from some kinds of ray, the value is that of the lobes which send `kinds`. */
KS_INLINE Scattering bsdf_evaluate(const KernelGlobals *kg, const Bsdf *bsdf, const float3 l, const uint kinds)
{
  Scattering total = {splat(0.0f), 0.0f, 0.0f};
#define EVALUATE(name, LOBE, KIND, needed) \
  if (needed && bsdf->is_rough[LOBE]) { \
    const LobeValue own = name##_lobe_evaluate(kg, bsdf, l); \
    total.pdf += own.pdf * bsdf->selection_weights[LOBE]; \
    if (!SCENE_HAS(LOBE_VISIBILITY) || (kinds & ray_kind_of_lobe(KIND, l.z < 0.0f))) { \
      total.value += own.value; \
      total.kind_pdf += own.pdf * bsdf->selection_weights[LOBE]; \
    } \
  }
  LOBES(EVALUATE)
  return total;
}

/* Draws a direction from one lobe, and weighs it by all those that could have drawn it. */
KS_INLINE BsdfSample bsdf_sample(const KernelGlobals *kg, const Bsdf *bsdf, const uint lobe, const float2 u, const float u_choice)
{
  LobeSample drawn = smooth_sample(splat(0.0f), false, splat(0.0f));
  uint kind = RAY_DIFFUSE;
  float selection_weight = 1.0f;
#define SAMPLE(name, LOBE, KIND, needed) \
  if (needed && lobe == LOBE) { \
    drawn = name##_lobe_sample(kg, bsdf, u, u_choice); \
    kind = ray_kind_of_lobe(KIND, drawn.transmits); \
    selection_weight = bsdf->selection_weights[LOBE]; \
  } \
  else
  LOBES(SAMPLE) {}

  BsdfSample sample = {drawn.direction, splat(0.0f), 0.0f, kind, drawn.is_sharp};
  if (!drawn.has_density) {
    sample.weight = drawn.weight * (1.0f / selection_weight);
    return sample;
  }
  const Scattering scattering = bsdf_evaluate(kg, bsdf, drawn.direction, kind);
  if (scattering.kind_pdf != 0.0f) {
    sample.weight = scattering.value * (1.0f / scattering.kind_pdf);
    sample.pdf = scattering.pdf;
  }
  return sample;
}
