/* Generated from the .toml files. Edits here have no effect. */
#pragma once

#line 1 "features/anisotropy/feature.toml"
#include "features/anisotropy/feature.h"
#if KS_EXPERIMENTAL
#line 1 "features/branched/feature.toml"
#include "features/branched/feature.h"
#endif
#if KS_EXPERIMENTAL
#line 1 "features/cmj/feature.toml"
#include "features/cmj/feature.h"
#endif
#line 1 "features/dispersion/feature.toml"
#include "features/dispersion/feature.h"
#line 1 "features/iridescence/feature.toml"
#include "features/iridescence/feature.h"
#if KS_EXPERIMENTAL
#line 1 "features/radiance_cache/feature.toml"
#include "features/radiance_cache/feature.h"
#endif
#if KS_EXPERIMENTAL
#line 1 "features/subsurface/feature.toml"
#include "features/subsurface/feature.h"
#endif

KS_INLINE void describe_declarations(const KernelGlobals *kg, KS_GLOBAL Layout *layout)
{
#line 1 "features/anisotropy/feature.toml"
  layout->features_on[0] |= (uint)FEATURE_ON(anisotropy) << 0;
#if KS_EXPERIMENTAL
#line 1 "features/branched/feature.toml"
  layout->features_on[0] |= (uint)FEATURE_ON(branched) << 1;
#endif
#if KS_EXPERIMENTAL
#line 1 "features/cmj/feature.toml"
  layout->features_on[0] |= (uint)FEATURE_ON(cmj) << 2;
#endif
#line 1 "features/dispersion/feature.toml"
  layout->features_on[0] |= (uint)FEATURE_ON(dispersion) << 3;
#line 1 "features/iridescence/feature.toml"
  layout->features_on[0] |= (uint)FEATURE_ON(iridescence) << 4;
#if KS_EXPERIMENTAL
#line 1 "features/radiance_cache/feature.toml"
  layout->features_on[0] |= (uint)FEATURE_ON(radiance_cache) << 5;
#endif
#if KS_EXPERIMENTAL
#line 1 "features/subsurface/feature.toml"
  layout->features_on[0] |= (uint)FEATURE_ON(subsurface) << 6;
#endif
#line 15 "pipeline.toml"
  layout->element_bytes[0] = (uint)sizeof(float), layout->counts[0] = (1) ? (uint)(TABLE_END) : 0u;
#line 18 "pipeline.toml"
  layout->element_bytes[1] = (uint)sizeof(FilmPixel), layout->counts[1] = (1) ? (uint)(1) : 0u;
#line 19 "pipeline.toml"
  layout->element_bytes[2] = (uint)sizeof(AlphaPixel), layout->counts[2] = (1) ? (uint)(SCENE_HAS(ALPHA)) : 0u;
#line 20 "pipeline.toml"
  layout->element_bytes[3] = (uint)sizeof(float4), layout->counts[3] = (1) ? (uint)(1) : 0u;
#line 21 "pipeline.toml"
  layout->element_bytes[4] = (uint)sizeof(uchar), layout->counts[4] = (1) ? (uint)(PLANE_COUNT) : 0u;
#line 24 "pipeline.toml"
  layout->element_bytes[5] = (uint)sizeof(float4), layout->counts[5] = (1) ? (uint)(1) : 0u;
#line 25 "pipeline.toml"
  layout->element_bytes[6] = (uint)sizeof(GuideRecord), layout->counts[6] = (1) ? (uint)(1) : 0u;
#line 26 "pipeline.toml"
  layout->element_bytes[7] = (uint)sizeof(float4), layout->counts[7] = (1) ? (uint)(SCENE_HAS(ALPHA)) : 0u;
#line 30 "features/anisotropy/feature.toml"
  layout->element_bytes[8] = (uint)sizeof(float2), layout->counts[8] = (FEATURE_ON(anisotropy) && (1)) ? (uint)(ANISOTROPIC_TABLE_SIZE) : 0u;
#if KS_EXPERIMENTAL
#line 33 "features/radiance_cache/feature.toml"
  layout->element_bytes[9] = (uint)sizeof(uint), layout->counts[9] = (FEATURE_ON(radiance_cache) && (1)) ? (uint)(OPTION(cache_slots)) : 0u;
#endif
#if KS_EXPERIMENTAL
#line 34 "features/radiance_cache/feature.toml"
  layout->element_bytes[10] = (uint)sizeof(CacheSums), layout->counts[10] = (FEATURE_ON(radiance_cache) && (1)) ? (uint)(OPTION(cache_slots)) : 0u;
#endif
#if KS_EXPERIMENTAL
#line 35 "features/radiance_cache/feature.toml"
  layout->element_bytes[11] = (uint)sizeof(float4), layout->counts[11] = (FEATURE_ON(radiance_cache) && (1)) ? (uint)(OPTION(cache_slots)) : 0u;
#endif
}

KS_INLINE float3 view_of_pixel(const KernelGlobals *kg, const uint view, const uint index)
{
#line 36 "pipeline.toml"
  if (view == 0u) return view_combined(kg, index);
#line 41 "pipeline.toml"
  if (view == 1u) return view_active(kg, index);
#line 47 "pipeline.toml"
  if (view == 2u) return view_samples(kg, index);
#line 53 "pipeline.toml"
  if (view == 3u) return view_error(kg, index);
#line 59 "pipeline.toml"
  if (view == 4u) return view_normal(kg, index);
#line 64 "pipeline.toml"
  if (view == 5u) return view_albedo(kg, index);
#line 69 "pipeline.toml"
  if (view == 6u) return view_invalid(kg, index);
#line 75 "pipeline.toml"
  if (view == 7u) return view_alpha(kg, index);
#line 80 "pipeline.toml"
  if (view == 8u) return view_depth(kg, index);
#line 85 "pipeline.toml"
  if (view == 9u) return view_position(kg, index);
#line 90 "pipeline.toml"
  if (view == 10u) return view_object(kg, index);
#line 96 "pipeline.toml"
  if (view == 11u) return view_catcher(kg, index);
#line 102 "pipeline.toml"
  if (view == 12u) return view_first_invalid_sample(kg, index);
#if KS_EXPERIMENTAL
#line 41 "features/radiance_cache/feature.toml"
  if (FEATURE_ON(radiance_cache) && (view == 13u)) return view_cached_light(kg, index);
#endif
  return splat(0.0f);
}
