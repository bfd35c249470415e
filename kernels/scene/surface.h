/* The geometry at a hit, and how rays leave it. */
#pragma once

#include "scene/triangle.h"
#include "util/transform.h"

/* The normals are on the side that the path looks from. */
typedef struct {
  float3 position;
  float3 geometric_normal;
  float3 normal, coat_normal;
  float3 edge_b, edge_c; /* From the face's first corner to the other two. */
  float3 bulge; /* From the flat triangle up to the curved surface that its vertex normals imply. */
  float margin; /* More than the rounding error of `position`, along the geometric normal. */
  float area, time;
  bool from_behind;
  float2 barycentric;
  uint key, face, instance, part_index;
  Part part;
  Attributes attributes;
} Surface;

/* The directions around `normal` in which a texture's u grows over the face, and in which its image runs up. Both are zero where
 * it has no texture coordinates. `map` is the texture whose mapping counts, or NONE for the first coordinates as they are. */
KS_INLINE Frame face_tangents(const KernelGlobals *kg, const Surface *surface, const uint map, const float3 normal)
{
  const Face corners = kg->faces[surface->face];
  const Vertex a = kg->vertices[corners.a], b = kg->vertices[corners.b], c = kg->vertices[corners.c];
  float2 uv_b = b.uv0 - a.uv0, uv_c = c.uv0 - a.uv0;
  if (map != NONE) {
    KS_GLOBAL const Texture *texture = kg->textures + map;
    uv_b = texture_coordinates(texture, b.uv0, b.uv1) - texture_coordinates(texture, a.uv0, a.uv1);
    uv_c = texture_coordinates(texture, c.uv0, c.uv1) - texture_coordinates(texture, a.uv0, a.uv1);
  }

  /* glTF's v runs down the image. */
  const float winding = copysign(1.0f, uv_b.x * uv_c.y - uv_b.y * uv_c.x);
  const float3 along_u = (surface->edge_b * uv_c.y - surface->edge_c * uv_b.y) * winding;
  const float3 up_image = (surface->edge_b * uv_c.x - surface->edge_c * uv_b.x) * winding;
  const float3 tangent = normalize_or(along_u - normal * dot(along_u, normal), splat(0.0f));
  const Frame frame = {tangent, cross(normal, tangent) * copysign(1.0f, dot(cross(normal, tangent), up_image)), normal};
  return frame;
}

KS_INLINE float3 unpack_tangent(const uint packed)
{
  return make_float3((float)((int)(packed << 22) >> 22), (float)((int)(packed << 12) >> 22), (float)((int)(packed << 2) >> 22));
}

/* The same for the first texture coordinates, around the shading normal. These turn smoothly from one face to the next. */
KS_FUNC Frame surface_tangents(const KernelGlobals *kg, const Surface *surface)
{
  const Face corners = kg->faces[surface->face];
  const float3 a = unpack_tangent(kg->tangents[corners.a]), normal = surface->normal;
  float3 blend = INTERPOLATE(a, unpack_tangent(kg->tangents[corners.b]), unpack_tangent(kg->tangents[corners.c]), surface->barycentric);
  if (SCENE_HAS(INSTANCES) && surface->instance != NONE) {
    blend = transform_direction(world_from_instance(kg, surface->instance, surface->time), blend);
  }
  Frame frame = face_tangents(kg, surface, NONE, normal);
  frame.tangent = normalize_or(blend - normal * dot(blend, normal), frame.tangent);
  frame.bitangent = cross(normal, frame.tangent) * copysign(1.0f, dot(cross(normal, frame.tangent), frame.bitangent));
  return frame;
}

/* A normal map's green points up its image. */
KS_FUNC float3 apply_normal_map(const KernelGlobals *kg, const Surface *surface, const uint map, const float scale, const float3 normal)
{
  if (map == NONE) {
    return normal;
  }
  const Frame frame = face_tangents(kg, surface, map, normal);
  const float3 tilt = xyz(texture_lookup(kg, map, &surface->attributes, false)) * 2.0f - 1.0f;
  return normalize_or((frame.tangent * tilt.x + frame.bitangent * tilt.y) * scale + normal * tilt.z, normal);
}

/* Near an outline a shading normal can face away, which would render black. This tilts it back. */
KS_INLINE float3 normal_in_view(const Surface *surface, const float3 normal, const float3 to_viewer)
{
  const float facing = dot(normal, to_viewer);
  return facing < 1e-3f ? normalize_or(normal + to_viewer * (2e-3f - facing), surface->geometric_normal) : normal;
}

/* `to_viewer` points back along the path. */
KS_INLINE Surface surface_at(const KernelGlobals *kg, const Hit *hit, const float3 to_viewer, const float time)
{
  const Triangle triangle = SCENE_LOAD(kg->triangles + hit->triangle);
  const float2 at = hit->barycentric;
  Surface surface;
  surface.barycentric = at;
  surface.face = triangle.face;
  surface.instance = hit->instance;
  surface.key = triangle_key(triangle.face, hit->instance);
  surface.part_index = triangle_part(kg, &triangle, hit->instance);
  surface.part = kg->parts[surface.part_index];
  surface.time = time;

  const WorldTriangle in_world = triangle_in_world(kg, &triangle, hit->instance, time, to_viewer);
  const float3 a = in_world.a, b = in_world.b, c = in_world.c, front = in_world.front;
  surface.position = triangle_point(&in_world, at);
  surface.edge_b = b - a;
  surface.edge_c = c - a;
  surface.area = in_world.area;
  /* Rays must start clear of a twin too. */
  surface.margin = in_world.margin * (SCENE_HAS(COINCIDENCE) && hit->twin != NONE ? 2.5f : 1.0f);
  surface.from_behind = dot(front, to_viewer) < 0.0f;
  surface.geometric_normal = surface.from_behind ? -front : front;

  float3 normal = front;
  surface.bulge = splat(0.0f);
  if (SCENE_HAS(SMOOTH_NORMALS) && surface.part.smooth) {
    const Face corners = kg->faces[triangle.face];
    float3 normal_a = unpack3(SCENE_LOAD(kg->vertices + corners.a).normal);
    float3 normal_b = unpack3(SCENE_LOAD(kg->vertices + corners.b).normal);
    float3 normal_c = unpack3(SCENE_LOAD(kg->vertices + corners.c).normal);
    if (SCENE_HAS(INSTANCES) && hit->instance != NONE) {
      const Transform object_from_world = instance_from_world(kg, hit->instance, time);
      normal_a = transform_normal(object_from_world, normal_a);
      normal_b = transform_normal(object_from_world, normal_b);
      normal_c = transform_normal(object_from_world, normal_c);
    }
    normal = normalize_or(INTERPOLATE(normal_a, normal_b, normal_c, at), front);

    /* Onto each corner's tangent plane, and blended (Hanika, 2021). Hollow surfaces need no help. */
    const float3 onto_a = normal_a * dot(a - surface.position, normal_a);
    const float3 bulge = INTERPOLATE(onto_a, normal_b * dot(b - surface.position, normal_b),
                                     normal_c * dot(c - surface.position, normal_c), at);
    surface.bulge = surface.geometric_normal * fmax(dot(bulge, surface.geometric_normal), 0.0f);
  }

  if (SCENE_HAS(ATTRIBUTES)) {
    surface.attributes = attributes_at(kg, triangle.face, at);
  }
  const float side = dot(normal, surface.geometric_normal) < 0.0f ? -1.0f : 1.0f;
  KS_GLOBAL const Material *material = kg->materials + surface.part.material;
  surface.coat_normal = normal;
  if (SCENE_HAS(COAT)) {
    const float3 bent = apply_normal_map(kg, &surface, material->coat_normal_texture, material->coat_normal_scale, normal);
    surface.coat_normal = normal_in_view(&surface, bent * side, to_viewer);
  }
  if (SCENE_HAS(NORMAL_MAPS)) {
    normal = apply_normal_map(kg, &surface, material->normal_texture, material->normal_scale, normal);
  }
  surface.normal = normal_in_view(&surface, normal * side, to_viewer);
  return surface;
}

/* A ray that leaves the surface, on the viewer's side unless it `passes` through.
 * Where only the shading normal puts `direction` on that side, the ray meets the surface again, and no light is lost. */
KS_INLINE Ray surface_ray(const Surface *surface, const float3 direction, const bool passes, const uint kind)
{
  const float side = passes ? -1.0f : 1.0f;
  const float climb = side * dot(direction, surface->geometric_normal);

  Ray ray = {surface->position + surface->geometric_normal * (side * surface->margin), direction,
             climb > 0.0f ? surface->key : NONE, kind, surface->time};
  if (!passes) {
    /* Grazing rays start from the curved surface, or a coarse mesh would shadow itself in saw teeth. */
    ray.origin += surface->bulge * saturate01(1.0f - 10.0f * climb);
  }
  return ray;
}
