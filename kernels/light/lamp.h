/* Sun, point and spot lamps. They have no size, so only a light sample can find them, and they have no density. */
#pragma once

#include "light/sample.h"

KS_INLINE bool lamp_light_has_index(const KernelGlobals *kg, const uint index) { return SCENE_HAS(LAMPS) && kg->emitters[index].part == NONE; }

KS_INLINE LightSample lamp_light_sample(const KernelGlobals *kg, const uint index, const Receiver *receiver, const float2 u)
{
  const Lamp lamp = kg->lamps[kg->emitters[index].face];
  const float3 offset = lamp.is_distant ? -unpack3(lamp.direction) : unpack3(lamp.position) - receiver->position;
  const float3 direction = normalize_or(offset, -unpack3(lamp.direction));
  const float cone = square(saturate01(lamp.cone_offset - lamp.cone_scale * dot(direction, unpack3(lamp.direction))));
  /* glTF recommends this fade towards the end of a lamp's range. */
  const float in_range = saturate01(1.0f - square(dot(offset, offset) * square(lamp.inverse_range)));
  const LightSample light = {{direction, unpack3(lamp.intensity) * (cone * in_range / fmax(dot(offset, offset), 1e-20f)), 1.0f},
                             lamp.is_distant != 0, unpack3(lamp.position), RAY_ANY, true, NONE};
  return light;
}
