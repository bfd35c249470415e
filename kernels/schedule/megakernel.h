/* The megakernel: each thread runs all stages with its path in registers,
 * and starts a new sample as soon as one ends, so that no lane waits for a long path beside it. */
#pragma once

#include "schedule/rays.h"

KS_INLINE void megakernel(const KernelGlobals *kg)
{
  WorkQueue queue = work_queue(&kg->counters->next_sample, launch_size(kg), OPTION(work_batch));
  /* These zero the other fields too. Left undefined, they send NVIDIA's OpenCL compiler into an endless loop. */
  Path path = {STAGE_CAMERA};
  Shadow shadow = {false};
  Tracer tracer = {NO_RAY};
  uint2 stack[BVH_STACK_SIZE];

  do {
    if (path.stage == STAGE_CAMERA && work_claim(&queue)) {
      path.work = queue.claimed;
      run_stage(kg, STAGE_CAMERA, &path, &shadow);
    }
    trace_rays(kg, &tracer, stack, &path, &shadow);

#define RUN_IF_READY(name, STAGE, KIND, needed, lanes) \
    if (STAGE != STAGE_CAMERA && is_run_alone(kg, STAGE) && is_ready_for(STAGE, &path, &shadow)) { \
      run_stage(kg, STAGE, &path, &shadow); \
    }
    STAGES(RUN_IF_READY)
  } while (lanes_that_want(path.stage != STAGE_CAMERA || !queue.is_empty) > 0);
}
