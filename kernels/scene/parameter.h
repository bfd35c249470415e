/* The material parameters that material.toml and the features declare, at one point of a surface. */
#pragma once

#include "scene/surface.h"

/* A float, a float3 for a colour, or a float4 for a texture. A value is multiplied by its texture, and a missing texture is white. */
#define PARAMETER(surface, name) KS_PARAMETER_##name(surface)

/* The index of its texture, or NONE. */
#define PARAMETER_TEXTURE(surface, name) as_uint(stored_parameter(kg, surface, KS_PARAMETER_INDEX_##name).w)

KS_INLINE float4 stored_parameter(const KernelGlobals *kg, const Surface *surface, const uint index)
{
  return kg->material_parameters[surface->part.material * PARAMETER_COUNT + index];
}

KS_INLINE float4 parameter_texel(const KernelGlobals *kg, const Surface *surface, const uint index, const bool is_color)
{
  const uint texture = SCENE_HAS(ATTRIBUTES) ? as_uint(stored_parameter(kg, surface, index).w) : NONE;
  return texture_or_white(kg, texture, &surface->attributes, is_color);
}

KS_INLINE float parameter_float(const KernelGlobals *kg, const Surface *surface, const uint index, const uint channel)
{
  const float4 texel = parameter_texel(kg, surface, index, false);
  return stored_parameter(kg, surface, index).x * (channel == 0 ? texel.x : channel == 1 ? texel.y : channel == 2 ? texel.z : texel.w);
}

KS_INLINE float3 parameter_color(const KernelGlobals *kg, const Surface *surface, const uint index)
{
  return xyz(stored_parameter(kg, surface, index)) * xyz(parameter_texel(kg, surface, index, true));
}
