/* Texture lookups, filtered here so that every device gives the same values. */
#pragma once

#include "tuning.h"
#include "util/math.h"

/* A face's attributes at one point. */
typedef struct {
  float2 uv0, uv1;
  float4 color;
} Attributes;

/* kg->tables starts with the linear value of each sRGB byte. */
#define TABLE_SRGB 0

KS_FUNC float srgb_to_linear(const float encoded)
{
  return encoded <= 0.04045f ? encoded / 12.92f : pow((encoded + 0.055f) / 1.055f, 2.4f);
}

/* Colours are sRGB and data is linear. Alpha is linear in both. */
KS_INLINE float4 decode_texel(const KernelGlobals *kg, const uint texel, const bool is_color)
{
  const uint r = texel & 0xffu, g = (texel >> 8) & 0xffu, b = (texel >> 16) & 0xffu;
  const float alpha = (float)(texel >> 24) / 255.0f;
  if (is_color) {
    KS_GLOBAL const float *linear = kg->tables + TABLE_SRGB;
    return make_float4(linear[r], linear[g], linear[b], alpha);
  }
  return with_w(make_float3((float)r, (float)g, (float)b) * (1.0f / 255.0f), alpha);
}

KS_FUNC Attributes attributes_at(const KernelGlobals *kg, const uint face, const float2 at)
{
  const Face corners = kg->faces[face];
  const Vertex a = SCENE_LOAD(kg->vertices + corners.a), b = SCENE_LOAD(kg->vertices + corners.b),
               c = SCENE_LOAD(kg->vertices + corners.c);

  Attributes attributes;
  attributes.uv0 = INTERPOLATE(a.uv0, b.uv0, c.uv0, at);
  attributes.uv1 = INTERPOLATE(a.uv1, b.uv1, c.uv1, at);
  attributes.color = make_float4(1.0f, 1.0f, 1.0f, 1.0f);
  if (SCENE_HAS(VERTEX_COLORS)) {
    const float4 first = decode_texel(kg, a.color, true);
    attributes.color = INTERPOLATE(first, decode_texel(kg, b.color, true), decode_texel(kg, c.color, true), at);
  }
  return attributes;
}

KS_INLINE float2 texture_coordinates(KS_GLOBAL const Texture *texture, const float2 uv0, const float2 uv1)
{
  const float2 uv = texture->uv_set == 0 ? uv0 : uv1;
  return texture->u_axis * uv.x + texture->v_axis * uv.y + texture->offset;
}

/* The two texels on either side of a coordinate, and the share of the second. */
typedef struct {
  int first, second;
  float blend;
} TexelPair;

KS_FUNC TexelPair texel_pair(float coordinate, const int size, const uint wrap, const bool nearest)
{
  if (wrap == WRAP_REPEAT) {
    coordinate -= floor(coordinate);
  }
  else if (wrap == WRAP_MIRROR) {
    coordinate = 1.0f - fabs(coordinate - 2.0f * floor(0.5f * coordinate) - 1.0f);
  }
  const float position = saturate01(coordinate) * (float)size - 0.5f;
  const float below = floor(position);

  TexelPair pair = {(int)below, (int)below + 1, position - below};
  if (pair.first < 0) {
    pair.first = wrap == WRAP_REPEAT ? size - 1 : 0;
  }
  if (pair.second >= size) {
    pair.second = wrap == WRAP_REPEAT ? 0 : size - 1;
  }
  if (nearest) {
    pair.blend = pair.blend < 0.5f ? 0.0f : 1.0f;
  }
  return pair;
}

KS_FUNC float4 texture_lookup(const KernelGlobals *kg, const uint index, const Attributes *at, const bool is_color)
{
  KS_GLOBAL const Texture *texture = kg->textures + index;
  const float2 uv = texture_coordinates(texture, at->uv0, at->uv1);
  const TexelPair x = texel_pair(uv.x, texture->width, texture->wrap_u, texture->nearest);
  const TexelPair y = texel_pair(uv.y, texture->height, texture->wrap_v, texture->nearest);

  KS_GLOBAL const uint *upper = kg->texels + texture->first_texel + y.first * texture->width;
  KS_GLOBAL const uint *lower = kg->texels + texture->first_texel + y.second * texture->width;
  return mix(mix(decode_texel(kg, upper[x.first], is_color), decode_texel(kg, upper[x.second], is_color), x.blend),
             mix(decode_texel(kg, lower[x.first], is_color), decode_texel(kg, lower[x.second], is_color), x.blend), y.blend);
}

/* White where a material has no such texture. */
KS_INLINE float4 texture_or_white(const KernelGlobals *kg, const uint index, const Attributes *at, const bool is_color)
{
  return index == NONE ? make_float4(1.0f, 1.0f, 1.0f, 1.0f) : texture_lookup(kg, index, at, is_color);
}
