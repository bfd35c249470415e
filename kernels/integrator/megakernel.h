/* The megakernel: each thread runs all stages with its path in registers,
 * and starts a new sample as soon as one ends, so that no lane waits for a long path beside it. */
#pragma once

#include "integrator/stages.h"
#include "parallel/work.h"

KS_INLINE void megakernel(const KernelGlobals *kg)
{
  WorkQueue queue = work_queue(&kg->counters->next_sample, launch_size(kg), OPTION(work_batch));
  /* Zeroes the other fields too. Left undefined, they send NVIDIA's OpenCL compiler into an endless loop. */
  Path path = {STAGE_CAMERA};

  do {
    if (path.stage == STAGE_CAMERA && work_claim(&queue)) {
      stage_camera(kg, &path, queue.claimed);
    }
    if (path.stage == STAGE_INTERSECT) {
      stage_intersect(kg, &path);
    }

    Shadow shadow = no_shadow();
    if (SCENE_HAS(MEDIA) && path.stage == STAGE_VOLUME) {
      stage_volume(kg, &path, &shadow);
    }
    if (path.stage == STAGE_BACKGROUND) {
      stage_background(kg, &path);
    }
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
      } while (lanes_that_want(path.stage == STAGE_SUBSURFACE) >= OPTION(walking_lanes));
    }
#endif

    if (path.stage == STAGE_FINISH) {
      stage_finish(kg, &path);
    }
  } while (lanes_that_want(path.stage != STAGE_CAMERA || !queue.is_empty) > 0);
}
