/* Where an instance is at a time. A moving one goes in straight lines between MOTION_STEPS + 1 poses. */
#pragma once

#include "util/transform.h"

KS_INLINE bool instance_moves(const KernelGlobals *kg, const uint instance)
{
  return SCENE_HAS(MOTION) && kg->instances[instance].first_pose != NONE;
}

KS_INLINE Transform pose_at(const KernelGlobals *kg, const uint first_pose, const float time)
{
  const uint step = min((uint)(time * MOTION_STEPS), MOTION_STEPS - 1);
  KS_GLOBAL const Transform *poses = kg->poses + first_pose + step;
  return transform_mix(poses[0], poses[1], time * MOTION_STEPS - (float)step);
}

KS_INLINE Transform world_from_instance(const KernelGlobals *kg, const uint instance, const float time)
{
  if (!instance_moves(kg, instance)) {
    return kg->instances[instance].world_from_object;
  }
  return pose_at(kg, kg->instances[instance].first_pose, time);
}

KS_INLINE Transform instance_from_world(const KernelGlobals *kg, const uint instance, const float time)
{
  if (!instance_moves(kg, instance)) {
    return kg->instances[instance].object_from_world;
  }
  return transform_inverse(world_from_instance(kg, instance, time));
}
