/* Rays, and where they hit. */
#pragma once

#include "util/math.h"

typedef struct {
  float3 origin, direction;
  uint skip;  /* The key of the triangle that the ray leaves, or NONE. */
  uint kind;  /* RAY_CAMERA or the like. It meets only the parts whose visibility has this bit. */
  float time; /* From 0 as the shutter opens to 1 as it closes. */
} Ray;

typedef struct {
  float distance;
  float2 barycentric;
  uint triangle; /* Index in kg->triangles, or NONE for a miss. */
  uint instance; /* NONE for a triangle that is stored in world space. */
  uint twin;     /* The part of another face that lies in the same place, or NONE. bvh/coincidence.h sets it. */
} Hit;

/* This bit of `twin` is set if the ray meets that face from its front. */
#define TWIN_IS_ENTERED 0x80000000u
/* In place of a part: the ray has met two faces equally far along it, and has yet to choose. */
#define TWIN_UNSETTLED (NONE - 1u)

/* Names one face of one instance in a single register. */
KS_INLINE uint triangle_key(const uint face, const uint instance) { return face + (instance + 1) * 0x9e3779b9u; }

/* A ray in the space of the tree that it is traversing, with what every box test needs. */
typedef struct {
  float3 origin, direction, inverse;
  uint octant; /* Bits 2, 1 and 0 are set where x, y and z do not decrease. */
} TreeRay;

KS_INLINE float finite_inverse(const float x) { return 1.0f / copysign(fmax(fabs(x), 1e-18f), x); }

KS_INLINE void tree_ray_set(TreeRay *ray, const float3 origin, const float3 direction)
{
  ray->origin = origin;
  ray->direction = direction;
  ray->inverse = make_float3(finite_inverse(direction.x), finite_inverse(direction.y), finite_inverse(direction.z));
  ray->octant = 7 ^ (as_uint(direction.x) >> 31 << 2 | as_uint(direction.y) >> 31 << 1 | as_uint(direction.z) >> 31);
}
