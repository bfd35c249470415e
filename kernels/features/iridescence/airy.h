/* The reflectance of a thin film: light that has bounced within it interferes with light that has not. */
#pragma once

#include "closure/fresnel.h"

#define FILM_BANDS 15
#define FIRST_BAND 400.0f
#define BAND_WIDTH 20.0f

/* For a film on a base that reflects `base_f0` head on in air. `thickness` is in nanometres, and the light is taken as unpolarised. */
KS_FUNC float3 thin_film_reflectance(const float cosine, const float ior, const float thickness, const float3 base_f0)
{
  /* What each band of wavelengths adds to Rec. 709, from Wyman, Sloan and Shirley's fit (2013) to the CIE's 1931 observer.
   * Each column sums to 1, so a flat spectrum is grey. */
  const float colors[FILM_BANDS][3] = {
      {0.0016f, -0.0018f, 0.0159f}, {0.0181f, -0.0196f, 0.1488f}, {0.0357f, -0.0438f, 0.3698f},
      {0.0010f, -0.0194f, 0.3575f}, {-0.0454f, 0.0380f, 0.1821f}, {-0.0969f, 0.1225f, 0.0500f},
      {-0.1361f, 0.2419f, -0.0079f}, {-0.0861f, 0.2953f, -0.0314f}, {0.0640f, 0.2510f, -0.0337f},
      {0.2494f, 0.1492f, -0.0261f}, {0.3732f, 0.0378f, -0.0150f}, {0.3403f, -0.0216f, -0.0063f},
      {0.1939f, -0.0220f, -0.0023f}, {0.0708f, -0.0073f, -0.0009f}, {0.0165f, -0.0004f, -0.0004f}};

  /* The amplitudes at the two faces. One is negative where the light meets a denser medium. */
  const float inner_cosine = refracted_cosine(cosine, ior), outer = -sqrt(fresnel_dielectric(cosine, ior));
  const float3 root = sqrt(fmin(base_f0, 0.9999f)), base_ior = (1.0f + root) / (1.0f - root);
  const float3 contrast = (ior - base_ior) / (ior + base_ior);
  const float3 inner = sign(contrast) * sqrt(mix(contrast * contrast, splat(1.0f), schlick_weight(inner_cosine)));

  /* Airy's sum over all the bounces. The fringes of a thick film are finer than a band, and fade to their mean within one. */
  const float path_difference = 2.0f * ior * thickness * inner_cosine;
  const float3 both = outer * inner, passed = (1.0f - outer * outer) * (1.0f - inner * inner);
  const float coherence = 1.0f - smoothstep(3000.0f, 6000.0f, path_difference);
  float3 reflectance = splat(0.0f);
  KS_NO_UNROLL
  for (int band = 0; band < FILM_BANDS; band++) {
    const float turns = path_difference / (FIRST_BAND + BAND_WIDTH * (float)band);
    const float fringe = cos(2.0f * PI * (turns - round(turns)));
    const float3 spectral = 1.0f - passed / fmax(1.0f + both * both + both * (2.0f * fringe), 1e-6f);
    reflectance += spectral * make_float3(colors[band][0], colors[band][1], colors[band][2]);
  }
  return clamp(mix(1.0f - passed / fmax(1.0f - both * both, 1e-6f), reflectance, coherence), 0.0f, 1.0f);
}
