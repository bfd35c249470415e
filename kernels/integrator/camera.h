/* The camera stage: starts one sample of one pixel. */
#pragma once

#include "bvh/intersect.h"
#include "film/records.h"
#include "integrator/state.h"
#include "sample/warp.h"

/* From the pixel's centre, drawn in proportion to the filter so that every sample has the same weight. */
KS_INLINE float2 filter_offset(const KernelGlobals *kg, const float2 u)
{
  if (OPTION(filter) == FILTER_TENT) {
    return make_float2(sample_tent(u.x), sample_tent(u.y));
  }
  if (OPTION(filter) == FILTER_GAUSSIAN) {
    /* A deviation of 0.4 pixels, cut off at three deviations, which hold 98.9% of it. */
    const float3 around = direction_at_height(0.0f, u.y);
    return make_float2(around.x, around.y) * (0.4f * safe_sqrt(-2.0f * log(1.0f - 0.989f * u.x)));
  }
  return u - 0.5f;
}

/* The columns of a moving camera's poses are its right, up and forward, and its position. */
KS_INLINE Camera camera_at(const KernelGlobals *kg, const float time)
{
  Camera camera = kg->params.camera;
  if (SCENE_HAS(MOTION) && camera.first_pose != NONE) {
    const Transform pose = pose_at(kg, camera.first_pose, time);
    camera.right = pack3(make_float3(pose.x.x, pose.y.x, pose.z.x));
    camera.up = pack3(make_float3(pose.x.y, pose.y.y, pose.z.y));
    camera.forward = pack3(make_float3(pose.x.z, pose.y.z, pose.z.z));
    camera.position = pack3(transform_translation(pose));
  }
  return camera;
}

/* The ray starts on the near plane. */
KS_INLINE Ray camera_ray(const KernelGlobals *kg, const Camera camera, const float2 in_pixels, const float time)
{
  const float pixel_size = 2.0f / (float)kg->params.height;
  const float3 across = unpack3(camera.right) * ((in_pixels.x - 0.5f * (float)kg->params.width) * pixel_size) +
                        unpack3(camera.up) * (1.0f - in_pixels.y * pixel_size);

  const float3 ahead = unpack3(camera.forward) + across * camera.half_slope;
  const Ray ray = {unpack3(camera.position) + across * camera.half_height + ahead * camera.near_plane, normalize(ahead), NONE, RAY_CAMERA, time};
  return ray;
}

/* Starts the ray elsewhere on a thin lens, and aims it at the same point of the plane that is in focus. */
KS_INLINE void pass_through_lens(const Camera camera, Ray *ray, const float2 u)
{
  const float3 on_disc = sample_cosine_hemisphere(u) * camera.lens_radius;
  const float3 shift = unpack3(camera.right) * on_disc.x + unpack3(camera.up) * on_disc.y;
  ray->origin += shift;
  ray->direction = normalize(ray->direction * (camera.focus_distance / dot(ray->direction, unpack3(camera.forward))) - shift);
}

/* The media that a ray starts in: those that it leaves without having entered them. */
KS_INLINE Media media_around(const KernelGlobals *kg, Ray ray)
{
  Media around = no_media(), entered = no_media();
  Crossings crossings;
  crossings_start(&crossings);
  ray.kind = RAY_ENCLOSURE;
  while (next_crossing(kg, ray, FAR_AWAY, &crossings)) {
    if (!media_cross(kg, &entered, crossings.last.part, crossings.last.enters) && !crossings.last.enters) {
      media_cross(kg, &around, crossings.last.part, true);
    }
  }
  return around;
}

KS_INLINE Sampler camera_sampler(const KernelGlobals *kg, const SampleAddress address)
{
  const Sampler sampler = {hash_pair(hash_pair(hash_uint(OPTION(seed)), address.y), address.x), address.sample + OPTION(first_sample)};
  return sampler;
}

/* Starts the sample `path->work`. Leaves the path at this stage if the pixel already has all its samples. */
KS_INLINE void stage_camera(const KernelGlobals *kg, Path *path, Shadow *shadow)
{
  const SampleAddress address = sample_address(kg, path->work);
  if (address.sample >= kg->params.sample_limit) {
    return;
  }
  path->stage = STAGE_INTERSECT;
  path->sampler = camera_sampler(kg, address);
  path->vertex = path->bounce = 0;
  path->throughput = splat(1.0f);
  path->radiance = splat(0.0f);
  path->ray_pdf = 0.0f;
  path->receiver_normal = splat(0.0f);
  path->sees = SEES_OBJECT;

  const float2 center = make_float2((float)address.x + 0.5f, (float)address.y + 0.5f);
  const float time = SCENE_HAS(MOTION) ? sampler_number(kg, path->sampler, 0, DRAW_TIME) : 0.5f;
  const Camera camera = camera_at(kg, time);
  path->ray = camera_ray(kg, camera, center + filter_offset(kg, sampler_point(kg, path->sampler, 0, DRAW_PIXEL)), time);
  if (SCENE_HAS(LENS) && camera.lens_radius > 0.0f) {
    pass_through_lens(camera, &path->ray, sampler_point(kg, path->sampler, 0, DRAW_LENS));
  }
  path->media = tracks_media(kg) && kg->params.camera_may_be_in_medium ? media_around(kg, path->ray) : no_media();
  clear_feature_fields(path);
  RUN_HOOKS(sample_start, (kg, path))
  RUN_HOOKS(path_start, (kg, path))
}
