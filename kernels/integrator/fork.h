/* The one way in which a path splits: it saves its first vertex, and comes back to it when it has ended.
 * A branched path does so for each branch. On a shadow catcher it then does it all again, with the same
 * random numbers, in a scene of only the catchers and the lamps. The two differ by just the shadows. */
#pragma once

#include "integrator/state.h"

/* Whether a feature may send a path back to its first vertex. */
HOOK(bool, needs_fork, (const KernelGlobals *kg))

/* Whether it does so now, for a path that has ended. */
HOOK(bool, return_to_fork, (const KernelGlobals *kg, Path *path))

KS_INLINE bool may_fork(const KernelGlobals *kg) { return SCENE_HAS(CATCHERS) || ANY_HOOK(needs_fork, (kg)); }

KS_INLINE void save_fork(Path *path)
{
  path->fork.direction = path->ray.direction;
  path->fork.throughput = path->throughput;
  path->fork.hit = path->hit;
  path->fork.sampler = path->sampler;
  path->fork.media = path->media;
}

/* Takes a path that has ended back to its fork, if anything is left to do there. */
KS_INLINE bool return_to_fork(const KernelGlobals *kg, Path *path)
{
  Fork *fork = &path->fork;
  if (!ANY_HOOK(return_to_fork, (kg, path))) {
    if (!SCENE_HAS(CATCHERS) || path->sees != SEES_CATCHER) {
      return false;
    }
    path->sees = SEES_UNSHADOWED_CATCHER;
    path->shadowed = luminance(path->radiance);
    path->radiance = splat(0.0f);
    /* A medium in front of the catcher is a shadow too. */
    fork->throughput = splat(1.0f);
  }
  path->stage = STAGE_SURFACE;
  path->ray.direction = fork->direction;
  path->throughput = fork->throughput;
  path->hit = fork->hit;
  path->sampler = fork->sampler;
  path->media = fork->media;
  path->vertex = path->bounce = 0;
  path->ray_pdf = 0.0f;
  RUN_HOOKS(path_start, (kg, path))
  return true;
}
