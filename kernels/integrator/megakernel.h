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
    Shadow shadow = no_shadow();
    if (path.stage == STAGE_CAMERA && work_claim(&queue)) {
      path.work = queue.claimed;
      run_stage(kg, STAGE_CAMERA, &path, &shadow);
    }
    if (path.stage == STAGE_INTERSECT) {
      run_stage(kg, STAGE_INTERSECT, &path, &shadow);
    }
    if (SCENE_HAS(MEDIA) && path.stage == STAGE_VOLUME) {
      run_stage(kg, STAGE_VOLUME, &path, &shadow);
    }
    if (path.stage == STAGE_BACKGROUND) {
      run_stage(kg, STAGE_BACKGROUND, &path, &shadow);
    }
    if (path.stage == STAGE_SURFACE) {
      run_stage(kg, STAGE_SURFACE, &path, &shadow);
    }
    if (!is_black(shadow.radiance)) {
      run_stage(kg, STAGE_SHADOW, &path, &shadow);
    }

#if KS_EXPERIMENTAL
    /* A step is far shorter than the stages above, so keep stepping while enough of the warp is walking. */
    if (OPTION(subsurface) && SCENE_HAS(SUBSURFACE)) {
      do {
        if (path.stage == STAGE_SUBSURFACE) {
          run_stage(kg, STAGE_SUBSURFACE, &path, &shadow);
        }
      } while (lanes_that_want(path.stage == STAGE_SUBSURFACE) >= OPTION(walking_lanes));
    }
#endif

    if (path.stage == STAGE_FINISH) {
      run_stage(kg, STAGE_FINISH, &path, &shadow);
    }
  } while (lanes_that_want(path.stage != STAGE_CAMERA || !queue.is_empty) > 0);
}
