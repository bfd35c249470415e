/* The megakernel: each thread runs all stages with its path in registers,
 * and starts a new sample as soon as one ends, so that no lane waits for a long path beside it. */
#pragma once

#include "integrator/camera.h"
#include "integrator/finish.h"
#include "integrator/intersect.h"
#include "integrator/surface.h"
#include "parallel/work.h"

KS_INLINE void megakernel(const KernelGlobals *kg)
{
  WorkQueue queue = work_queue(kg->params.launch_pixels * kg->params.launch_samples);
  /* Zeroes the other fields too. Left undefined, they send NVIDIA's OpenCL compiler into an endless loop. */
  Path path = {STAGE_CAMERA};

  do {
    if (path.stage == STAGE_CAMERA && work_claim(kg, &queue)) {
      stage_camera(kg, &path, queue.claimed);
    }
    if (path.stage == STAGE_INTERSECT) {
      stage_intersect(kg, &path);
    }
    if (path.stage == STAGE_BACKGROUND) {
      stage_background(kg, &path);
    }

    Shadow shadow;
    shadow.radiance = splat(0.0f);
    if (path.stage == STAGE_SURFACE) {
      stage_surface(kg, &path, &shadow);
    }
    if (!is_black(shadow.radiance)) {
      stage_shadow(kg, &path, &shadow);
    }

#if KS_EXPERIMENTAL
    /* A step is far shorter than the stages above, so keep stepping while enough of the warp is walking. */
    if (OPTION(subsurface) && SCENE_HAS(SUBSURFACE)) {
      do {
        if (path.stage == STAGE_SUBSURFACE) {
          stage_subsurface(kg, &path);
        }
      } while (lanes_that_want(path.stage == STAGE_SUBSURFACE) >= WALKING_LANES);
    }
#endif

    if (path.stage == STAGE_FINISH) {
      stage_finish(kg, &path);
    }
  } while (lanes_that_want(path.stage != STAGE_CAMERA || !queue.is_empty) > 0);
}
