/* The entry points of a render, in the order in which the host first launches them. pipeline.toml says when it runs the passes. */
#pragma once

#include "film/list.h"
#include "film/view.h"
#include "schedule/split_state.h"
#include "parallel/scan.h"

/* Both run the same stages and the same primitive test. The debugging tools follow one path at a time, which also compiles sooner. */
#if defined(KS_CPU) && !defined(KS_DEBUG) && !defined(KS_QUICK)
#  include "schedule/core.h"
#else
#  include "schedule/megakernel.h"
#endif

/* A specialised build holds only the kernel that it runs. */
#ifndef KS_WITHOUT_SPLIT
#  include "entry/split.h"
#endif
#ifdef KS_DEBUG
#  include "entry/debug.h"
#endif

/* The features come last, so that they can use everything in the core. */
#include "generated/pipeline.h"

/* Tells the host what to allocate and to launch, so that the layouts belong to the kernels alone. */
KS_PASS(describe_layout)
{
  KS_GLOBAL Layout *layout = (KS_GLOBAL Layout *)kg->output;
  describe_declarations(kg, layout);
  layout->split_state_bytes = (uint)sizeof(SplitState);
#define MARK_IF_USED(name, STAGE, KIND, needed, lanes) layout->used_stages |= (uint)(needed) << STAGE;
  STAGES(MARK_IF_USED)
}

KS_PASS(fill_tables)
{
  if (index >= TABLE_GLASS ? !SCENE_HAS(ROUGH_GLASS) : index >= TABLE_SHEEN && !SCENE_HAS(SHEEN)) {
    return;
  }
  if (index < TABLE_REFLECTION) {
    kg->tables[index] = srgb_to_linear((float)(index - TABLE_SRGB) / 255.0f);
  }
  else if (SCENE_HAS(GLOSSY) || SCENE_HAS(GLASS)) {
    kg->tables[index] = albedo_table_entry(index);
  }
}

KS_PASS(wake_pixels)
{
  for (uint plane = 0; plane < PLANE_COUNT; plane++) {
    flag_plane(kg, plane)[index] = true;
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

KS_PASS(add_samples) { film_add_samples(kg, index); }

KS_KERNEL(check_convergence) { adaptive_check(kg, thread); }

KS_PASS(filter_x) { adaptive_filter(kg, PLANE_ACTIVE, index, 1, index % kg->params.width, kg->params.width); }

KS_PASS(filter_y) { adaptive_filter(kg, PLANE_BESIDE_ACTIVE, index, kg->params.width, index / kg->params.width, kg->params.height); }

KS_PASS(read_view)
{
  const uint pixel = kg->params.first_item + index * kg->params.item_step;
  ((KS_GLOBAL Packed3 *)kg->output)[index] = pack3(view_of_pixel(kg, kg->params.subject, pixel));
}
