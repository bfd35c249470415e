/* The entry points of a render, in the order in which the host first launches them. */
#pragma once

#include "film/list.h"
#include "film/view.h"
#include "integrator/split_state.h"
#include "parallel/scan.h"

/* The debugging tools follow one path at a time, and that also compiles sooner. */
#if defined(KS_CPU) && !defined(KS_DEBUG) && !defined(KS_QUICK)
#  include "integrator/core.h"
#else
#  include "integrator/megakernel.h"
#endif

/* A specialised build holds only the kernel that it runs. */
#ifndef KS_WITHOUT_SPLIT
#  include "entry/split.h"
#endif
#ifdef KS_DEBUG
#  include "entry/debug.h"
#endif

/* Tells the host what to allocate, so that the layouts belong to the kernels alone.
 * The last number is the KERNEL_INTERFACE that these kernels were written for. */
KS_KERNEL(describe_layout)
{
  if (thread->index < kg->params.items) {
    const Layout layout = {(uint)sizeof(FilmPixel), (uint)sizeof(AlphaPixel), PLANE_COUNT, (uint)sizeof(GuideRecord), TABLE_END,
                           (uint)sizeof(SplitState), 2};
    *(KS_GLOBAL Layout *)kg->output = layout;
  }
}

KS_KERNEL(fill_tables)
{
  const uint index = thread->index;
  if (index >= kg->params.items || (index >= TABLE_GLASS ? !SCENE_HAS(ROUGH_GLASS) : index >= TABLE_SHEEN && !SCENE_HAS(SHEEN))) {
    return;
  }
  if (index < TABLE_REFLECTION) {
    kg->tables[index] = srgb_to_linear((float)(index - TABLE_SRGB) / 255.0f);
  }
  else if (SCENE_HAS(GLOSSY) || SCENE_HAS(GLASS)) {
    kg->tables[index] = albedo_table_entry(index);
  }
}

KS_KERNEL(count_pixels) { list_count(kg, list_tile(kg, thread->index)); }

KS_KERNEL(sum_counts) { prefix_sum(thread, kg->key_counts, kg->params.items, &kg->counters->queued); }

KS_KERNEL(list_pixels) { list_place(kg, list_tile(kg, thread->index)); }

/* The listed pixels whose next sample may split on a shadow catcher. The host leaves room for the second paths. */
KS_KERNEL(count_splits)
{
  const bool is_listed = SCENE_HAS(CATCHERS) && thread->index < kg->params.items;
  count_threads(kg, thread, &kg->counters->possible_splits, is_listed && film_may_split(kg, thread->index));
}

#ifndef KS_WITHOUT_MEGA
KS_BOUNDED_KERNEL(trace_paths, PATH_BOUNDS) { megakernel(kg); }
#endif

KS_KERNEL(add_samples)
{
  if (thread->index < kg->params.launch_pixels) {
    film_add_samples(kg, thread->index);
  }
}

KS_KERNEL(check_convergence) { adaptive_check(kg, thread); }

KS_KERNEL(filter_x)
{
  if (thread->index < pixel_count(kg)) {
    adaptive_filter(kg, PLANE_ACTIVE, thread->index, 1, thread->index % kg->params.width, kg->params.width);
  }
}

KS_KERNEL(filter_y)
{
  if (thread->index < pixel_count(kg)) {
    adaptive_filter(kg, PLANE_BESIDE_ACTIVE, thread->index, kg->params.width, thread->index / kg->params.width, kg->params.height);
  }
}

KS_KERNEL(read_view)
{
  if (thread->index < kg->params.items) {
    const uint index = kg->params.first_item + thread->index * kg->params.item_step;
    ((KS_GLOBAL Packed3 *)kg->output)[thread->index] = pack3(film_view(kg, index, kg->params.subject));
  }
}
