/* A material's values at one point, with its textures applied. */
#pragma once

#include "generated/feature_types.h"
#include "scene/parameter.h"

typedef struct {
  float3 base_color;
  float3 tint; /* The part of the base colour that comes from its texture and from the vertices. */
  float metallic, roughness, transmission, specular, ior;
  float3 specular_color;
  bool thin;
  float coat, coat_roughness;
  float3 sheen_color;
  float sheen_roughness;
  FEATURE_FIELDS(material)
} SurfaceMaterial;

/* A material has been read, and may be changed. */
HOOK(void, material, (const KernelGlobals *kg, const Surface *surface, SurfaceMaterial *material))

/* The layers and the features' fields are all 0. */
KS_INLINE SurfaceMaterial lambert_material(const float3 color)
{
  const SurfaceMaterial material = {color, splat(1.0f), 0.0f, 1.0f, 0.0f, 0.0f, 1.5f, splat(1.0f), false};
  return material;
}

KS_INLINE SurfaceMaterial material_at(const KernelGlobals *kg, const Surface *surface)
{
  KS_GLOBAL const Material *stored = kg->materials + surface->part.material;
  const Attributes *at = &surface->attributes;

  float3 tint = SCENE_HAS(VERTEX_COLORS) ? xyz(at->color) : splat(1.0f);
  if (SCENE_HAS(COLOR_TEXTURES)) {
    tint *= xyz(texture_or_white(kg, stored->base_color_texture, at, true));
  }

  SurfaceMaterial material = lambert_material(unpack3(stored->base_color) * tint);
  material.tint = tint;
  material.metallic = stored->metallic;
  material.roughness = stored->roughness;
  material.transmission = stored->transmission;
  material.specular = stored->specular;
  material.specular_color = unpack3(stored->specular_color);
  material.ior = stored->ior;
  material.thin = stored->thin;

  if (SCENE_HAS(FINISH_TEXTURES)) {
    const float4 packed = texture_or_white(kg, stored->metallic_roughness_texture, at, false);
    material.roughness *= packed.y;
    if (stored->gloss_texture != NONE) {
      material.roughness = mix(1.0f, material.roughness, texture_lookup(kg, stored->gloss_texture, at, false).w);
    }
    material.metallic *= packed.z;
    material.transmission *= texture_or_white(kg, stored->transmission_texture, at, false).x;
    material.specular *= texture_or_white(kg, stored->specular_texture, at, false).w;
    material.specular_color *= xyz(texture_or_white(kg, stored->specular_color_texture, at, true));
  }

  if (SCENE_HAS(COAT)) {
    material.coat = stored->coat * texture_or_white(kg, stored->coat_texture, at, false).x;
    material.coat_roughness = stored->coat_roughness * texture_or_white(kg, stored->coat_roughness_texture, at, false).y;
  }
  if (SCENE_HAS(SHEEN)) {
    material.sheen_color = unpack3(stored->sheen_color) * xyz(texture_or_white(kg, stored->sheen_color_texture, at, true));
    material.sheen_roughness = stored->sheen_roughness * texture_or_white(kg, stored->sheen_roughness_texture, at, false).w;
  }

  RUN_HOOKS(material, (kg, surface, &material))
  return material;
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
