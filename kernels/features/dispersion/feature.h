/* Dispersion: the index of refraction depends on the wavelength.
 *
 * A path carries all three channels until it meets such glass. There it takes one wavelength, and that wavelength's colour.
 * `path->dispersion` holds it, in nanometres, or else 0. */
#pragma once

#include "integrator/stages.h"

/* Each channel responds to a triangle of wavelengths. Those of neighbouring channels overlap, which gives yellow and cyan. */
#define CHANNEL_MIDDLES make_float3(615.0f, 545.0f, 460.0f)
#define CHANNEL_REACH 65.0f

/* Tells its random numbers from those of other features. */
#define DISPERSION_SALT 0xd15u

/* Chooses a channel, and a wavelength by its response. The colours of all wavelengths then have a mean of exactly white. */
KS_INLINE void choose_wavelength(const KernelGlobals *kg, Path *path)
{
  float u = sampler_number(kg, sampler_variant(path->sampler, DISPERSION_SALT), 0, DRAW_FEATURE);
  const uint channel = sample_one_of_three(splat(1.0f), &u);
  path->dispersion = one_of_three(CHANNEL_MIDDLES, channel) + CHANNEL_REACH * sample_tent(u);
  const float3 response = fmax(CHANNEL_REACH - fabs(CHANNEL_MIDDLES - path->dispersion), 1e-6f);
  path->throughput *= response * (3.0f / sum_components(response));
}

/* Cauchy's law, through the index at 587.6 nm, with the spread between 486.1 nm and 656.3 nm that the Abbe number gives. */
KS_INLINE float dispersed_index(const float ior, const float dispersion, const float wavelength)
{
  return fmax(ior + (ior - 1.0f) * (dispersion / 20.0f) * (523655.0f / square(wavelength) - 1.5168f), 1.0f);
}

KS_INLINE void dispersion_on_path_start(const KernelGlobals *kg, Path *path) { path->dispersion = 0.0f; }

KS_INLINE void dispersion_on_shading(const KernelGlobals *kg, Path *path, ShadingPoint *at)
{
  const float dispersion = PARAMETER(&at->surface, dispersion);
  if (dispersion == 0.0f || at->material.transmission == 0.0f || at->material.thin) {
    return;
  }
  if (path->dispersion == 0.0f) {
    choose_wavelength(kg, path);
  }
  const float change = dispersed_index(at->material.ior, dispersion, path->dispersion) / at->material.ior;
  at->eta *= at->surface.from_behind ? 1.0f / change : change;
}
