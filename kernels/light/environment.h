/* The equirectangular environment. Each texel holds its radiance, and in w its density over the unit square. */
#pragma once

#include "light/sample.h"
#include "sample/warp.h"
#include "scene/texture.h"

/* Half floats hold the radiance over a common scale, and the root of the density, to keep both in range. */
KS_INLINE float4 environment_texel(const KernelGlobals *kg, const int index)
{
  if (OPTION(half_images)) {
    const float4 stored = load_half4(kg->environment, index);
    return with_w(xyz(stored) * kg->params.environment_scale, square(stored.w));
  }
  return SCENE_LOAD(kg->environment + index);
}

/* `sine` is that of the angle from the pole, where the map's rows crowd together. */
KS_INLINE Arrival environment_at(const KernelGlobals *kg, const float2 uv, const float3 direction, const float sine)
{
  const int width = kg->params.environment_width, height = kg->params.environment_height;
  const TexelPair x = texel_pair(uv.x, width, WRAP_REPEAT, false);
  const TexelPair y = texel_pair(uv.y, height, WRAP_CLAMP, false);
  const int upper = y.first * width, lower = y.second * width;
  const float4 a = environment_texel(kg, upper + x.first), b = environment_texel(kg, upper + x.second);
  const float4 c = environment_texel(kg, lower + x.first), d = environment_texel(kg, lower + x.second);

  const float4 blend = mix(mix(a, b, x.blend), mix(c, d, x.blend), y.blend);
  const Arrival arrival = {direction, xyz(blend) * OPTION(environment_strength), blend.w / (2.0f * PI * PI * fmax(sine, 1e-6f))};
  return arrival;
}

KS_INLINE float environment_turn(const KernelGlobals *kg) { return OPTION(environment_rotation) * (1.0f / 360.0f); }

KS_FUNC Arrival environment_evaluate(const KernelGlobals *kg, const float3 direction)
{
  const float sine = sqrt(square(direction.x) + square(direction.z));
  const float2 uv = make_float2(0.5f + atan2(direction.z, direction.x) * (0.5f / PI) + environment_turn(kg),
                                atan2(sine, direction.y) * (1.0f / PI));
  return environment_at(kg, uv, direction, sine);
}

/* Inverts a distribution of `size` steps, and spreads each into its neighbours as the lookup does.
 * A sun is a few texels wide, so a density that was flat within each would fit it badly.
 * Unlike an alias table this keeps `u` stratified; the guides leave only a step or two to search. */
KS_INLINE float distribution_sample(KS_GLOBAL const DistributionStep *steps, const int size, const float u, int *index)
{
  const int bucket = min((int)(u * (float)size), size - 1);
  int low = steps[bucket].guide, high = steps[bucket + 1].guide;
  while (low < high) {
    const int middle = (low + high + 1) / 2;
    if (steps[middle].below <= u) {
      low = middle;
    }
    else {
      high = middle - 1;
    }
  }
  *index = low;
  const float within = saturate01((u - steps[low].below) / (steps[low + 1].below - steps[low].below));
  return ((float)low + 0.5f + sample_tent(within)) / (float)size;
}

KS_FUNC Arrival environment_sample(const KernelGlobals *kg, const float2 u)
{
  const int width = kg->params.environment_width, height = kg->params.environment_height;
  DEBUG_PROBE("light", NONE);
  int row, column;
  float2 uv;
  uv.y = distribution_sample(kg->environment_steps, height, u.y, &row);
  uv.x = distribution_sample(kg->environment_steps + (height + 1) + row * (width + 1), width, u.x, &column);
  /* What spreads past a pole comes back. */
  uv.y = fmin(fabs(uv.y), 2.0f - uv.y);

  const float azimuth = (uv.x - 0.5f - environment_turn(kg)) * (2.0f * PI);
  const float sine = sin(uv.y * PI);
  return environment_at(kg, uv, make_float3(sine * cos(azimuth), cos(uv.y * PI), sine * sin(azimuth)), sine);
}

KS_INLINE bool environment_light_has_index(const KernelGlobals *kg, const uint index) { return SCENE_HAS(ENVIRONMENT) && index == NONE; }

KS_INLINE LightSample environment_light_sample(const KernelGlobals *kg, const uint index, const Receiver *receiver, const float2 u)
{
  LightSample light = no_light();
  light.arrival = environment_sample(kg, u);
  return light;
}

/* One lookup gives both the radiance and the density, so this takes what environment_evaluate has found. */
KS_INLINE float environment_light_density(const Arrival *sky) { return sky->pdf; }
