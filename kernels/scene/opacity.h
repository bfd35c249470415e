/* What traversal needs to know about a triangle's material. A cut-out is decided there, so it costs no bounce. */
#pragma once

#include "scene/texture.h"
#include "util/hash.h"

/* Its index in kg->parts. */
KS_INLINE uint triangle_part(const KernelGlobals *kg, const Triangle *triangle, const uint instance)
{
  const bool instanced = SCENE_HAS(INSTANCES) && instance != NONE;
  return triangle->part + (instanced ? kg->instances[instance].first_part : 0);
}

/* The share of rays that the surface stops. */
KS_FUNC float opacity_at(const KernelGlobals *kg, const uint material_index, const uint face, const float2 barycentric)
{
  KS_GLOBAL const Material *material = kg->materials + material_index;
  const Attributes at = attributes_at(kg, face, barycentric);
  const float alpha = material->alpha * at.color.w * texture_or_white(kg, material->base_color_texture, &at, false).w;

  if (material->alpha_mode == ALPHA_MASK) {
    return alpha >= material->alpha_cutoff ? 1.0f : 0.0f;
  }
  return material->alpha_mode == ALPHA_BLEND ? alpha : 1.0f;
}
