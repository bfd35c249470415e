/* The entry point that only a debug build has. */
#pragma once

#include "integrator/camera.h"

/* The replayed pixel's random numbers: `subject` draws for each sample, counted on through its vertices. */
KS_KERNEL(read_pattern)
{
  if (thread->index < kg->params.items) {
    const Sampler sampler = camera_sampler(kg, sample_address(kg, thread->index / kg->params.subject));
    const uint draw = thread->index % kg->params.subject;
    ((KS_GLOBAL float2 *)kg->output)[thread->index] = sampler_point(kg, sampler, draw / DRAW_COUNT, draw % DRAW_COUNT);
  }
}
