/* A material's values at one point, with its textures applied. */
#pragma once

#include "scene/surface.h"

typedef struct {
  float3 base_color;
  float metallic, roughness, transmission, specular, ior;
  float3 specular_color;
  bool thin;
  float subsurface; /* The share of the diffuse base that scatters below the surface instead. */
  float3 subsurface_color, subsurface_radius;
  float coat, coat_roughness;
  float3 sheen_color;
  float sheen_roughness;
} Look;

KS_INLINE bool has_subsurface(const KernelGlobals *kg) { return KS_EXPERIMENTAL && OPTION(subsurface) && SCENE_HAS(SUBSURFACE); }

/* Light that travels no further than this below a surface is lost in rounding errors. */
KS_INLINE float least_subsurface_radius(const Surface *surface) { return 16.0f * surface->margin; }

KS_INLINE Look look_lambert(const float3 color)
{
  const Look look = {color, 0.0f, 1.0f, 0.0f, 0.0f, 1.5f, splat(1.0f), false, 0.0f, color, splat(0.0f),
                     0.0f, 0.0f, splat(0.0f), 0.0f};
  return look;
}

KS_INLINE Look look_at(const KernelGlobals *kg, const Surface *surface)
{
  KS_GLOBAL const Material *material = kg->materials + surface->part.material;
  const Attributes *at = &surface->attributes;

  float3 tint = SCENE_HAS(VERTEX_COLORS) ? xyz(at->color) : splat(1.0f);
  if (SCENE_HAS(COLOR_TEXTURES)) {
    tint *= xyz(texture_or_white(kg, material->base_color_texture, at, true));
  }

  Look look = look_lambert(unpack3(material->base_color) * tint);
  look.metallic = material->metallic;
  look.roughness = material->roughness;
  look.transmission = material->transmission;
  look.specular = material->specular;
  look.specular_color = unpack3(material->specular_color);
  look.ior = material->ior;
  look.thin = material->thin;

  if (SCENE_HAS(FINISH_TEXTURES)) {
    const float4 packed = texture_or_white(kg, material->metallic_roughness_texture, at, false);
    look.roughness *= packed.y;
    if (material->gloss_texture != NONE) {
      look.roughness = mix(1.0f, look.roughness, texture_lookup(kg, material->gloss_texture, at, false).w);
    }
    look.metallic *= packed.z;
    look.transmission *= texture_or_white(kg, material->transmission_texture, at, false).x;
    look.specular *= texture_or_white(kg, material->specular_texture, at, false).w;
    look.specular_color *= xyz(texture_or_white(kg, material->specular_color_texture, at, true));
  }

  if (SCENE_HAS(COAT)) {
    look.coat = material->coat * texture_or_white(kg, material->coat_texture, at, false).x;
    look.coat_roughness = material->coat_roughness * texture_or_white(kg, material->coat_roughness_texture, at, false).y;
  }
  if (SCENE_HAS(SHEEN)) {
    look.sheen_color = unpack3(material->sheen_color) * xyz(texture_or_white(kg, material->sheen_color_texture, at, true));
    look.sheen_roughness = material->sheen_roughness * texture_or_white(kg, material->sheen_roughness_texture, at, false).w;
  }

#if KS_EXPERIMENTAL
  if (has_subsurface(kg)) {
    look.subsurface_radius = unpack3(material->subsurface_radius) * OPTION(subsurface_scale);
    look.subsurface_color = unpack3(material->subsurface_color) * tint;
    look.subsurface = max_component(look.subsurface_radius) > least_subsurface_radius(surface) ? material->subsurface : 0.0f;
  }
#endif
  return look;
}

/* Radiance that leaves a face, towards its front or its back. */
KS_INLINE float3 emission_at(const KernelGlobals *kg, const uint material_index, const uint face, const float2 barycentric,
                             const bool from_behind)
{
  KS_GLOBAL const Material *material = kg->materials + material_index;
  if (from_behind && !material->double_sided) {
    return splat(0.0f);
  }
  if (SCENE_HAS(EMISSION_TEXTURES) && material->emission_texture != NONE) {
    const Attributes at = attributes_at(kg, face, barycentric);
    return unpack3(material->emission) * xyz(texture_lookup(kg, material->emission_texture, &at, true));
  }
  return unpack3(material->emission);
}
