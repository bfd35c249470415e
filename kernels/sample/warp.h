/* Maps from uniform random numbers to other distributions. */
#pragma once

#include "util/math.h"

/* The unit vector at height `z`, `turn` of the way round the z axis. */
KS_INLINE float3 direction_at_height(const float z, const float turn)
{
  const float radius = safe_sqrt(1.0f - z * z);
  const float angle = 2.0f * PI * turn - PI;
  return make_float3(radius * cos(angle), radius * sin(angle), z);
}

KS_INLINE float3 sample_sphere(const float2 u) { return direction_at_height(1.0f - 2.0f * u.x, u.y); }

/* The density is z / PI. */
KS_INLINE float3 sample_cosine_hemisphere(const float2 u) { return direction_at_height(sqrt(1.0f - u.x), u.y); }

/* From -1 to 1, with the density 1 - |x|. */
KS_INLINE float sample_tent(const float u)
{
  const float side = 2.0f * u - 1.0f;
  return copysign(1.0f - sqrt(1.0f - fabs(side)), side);
}

/* Uniform barycentric coordinates, by the map of Heitz (2019), which keeps strata compact. */
KS_INLINE float2 sample_triangle(const float2 u)
{
  return u - 0.5f * fmin(u.x, u.y);
}

KS_INLINE float sum_of_four(const float4 weights) { return weights.x + weights.y + weights.z + weights.w; }

/* A GPU's registers cannot be indexed, and a CPU would mispredict the comparisons. */
KS_INLINE float one_of_four(const float4 v, const uint i)
{
  const float all[4] = {v.x, v.y, v.z, v.w};
  return !KS_LOCKSTEP ? all[i] : i == 0 ? v.x : i == 1 ? v.y : i == 2 ? v.z : v.w;
}

/* Picks an index in proportion to `weights`, of which one at least is positive.
 * `u` comes back uniform again, so one stratified number can make several choices. */
KS_INLINE uint sample_one_of_four(const float4 weights, float *u)
{
  const float4 below = make_float4(0.0f, weights.x, weights.x + weights.y, weights.x + weights.y + weights.z);
  const float total = below.w + weights.w;
  /* Just short of the total even if that is tiny, so that a weight of 0 is never picked. */
  const float target = fmin(*u * total, as_float(as_uint(total) - 1));
  const uint choice = (uint)(target >= below.y) + (uint)(target >= below.z) + (uint)(target >= below.w);
  *u = fmin((target - one_of_four(below, choice)) / one_of_four(weights, choice), BELOW_ONE);
  return choice;
}

KS_INLINE float one_of_three(const float3 v, const uint i) { return one_of_four(with_w(v, 0.0f), i); }

KS_INLINE uint sample_one_of_three(const float3 weights, float *u) { return sample_one_of_four(with_w(weights, 0.0f), u); }

/* In a medium, one channel sets the distance, with these chances. All three weigh it by the mixture of their densities.
 * The tiny term is for a path so dim that the inverse of its sum would overflow. */
KS_INLINE float3 channel_shares(const float3 throughput) { return (throughput + 1e-30f) * (1.0f / (sum_components(throughput) + 3e-30f)); }

/* The share of a sample that goes to the technique with density `chosen`. Squaring a ratio cannot give inf / inf. */
KS_INLINE float power_heuristic(const float chosen, const float other) { return 1.0f / (1.0f + square(other / chosen)); }
