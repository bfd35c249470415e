/* Every stage of a path. The megakernel and the split kernel differ only in how they schedule these. */
#pragma once

#include "debug/stages.h"
#include "integrator/background.h"
#include "integrator/camera.h"
#include "integrator/finish.h"
#include "integrator/intersect.h"
#include "integrator/shadow.h"
#include "integrator/surface.h"
#include "integrator/volume.h"

/* `stage` is a constant at each call. The volume and surface stages fill in `shadow` if a light sample awaits its ray. */
KS_INLINE void run_stage(const KernelGlobals *kg, const uint stage, Path *path, Shadow *shadow)
{
  debug_before_stage(kg, stage, path);
  switch (stage) {
    case STAGE_CAMERA: stage_camera(kg, path); break;
    case STAGE_INTERSECT: stage_intersect(kg, path); break;
    case STAGE_VOLUME: stage_volume(kg, path, shadow); break;
    case STAGE_BACKGROUND: stage_background(kg, path); break;
    case STAGE_SURFACE: stage_surface(kg, path, shadow); break;
    case STAGE_SHADOW: stage_shadow(kg, path, shadow); break;
#if KS_EXPERIMENTAL
    case STAGE_SUBSURFACE: stage_subsurface(kg, path); break;
#endif
    case STAGE_FINISH: stage_finish(kg, path); break;
  }
  debug_after_stage(kg, stage, path);
}
