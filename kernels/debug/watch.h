/* How a debug build runs the tools. The host numbers each use, which makes DEBUG_PROBE( into DEBUG_PROBE_AT(7, and
 * so on. It also passes `kg` to any function that uses a tool and lacks it. */
#pragma once

#define DEBUG_PROBE_AT(site, name, value) debug_record(kg, site, debug_value(value))
#define DEBUG_VIEW_AT(site, name, value) debug_view(kg, site, debug_value(value), true)
#define DEBUG_MEAN_AT(site, name, value) debug_view(kg, site, debug_value(value), false)
#define DEBUG_COUNT_AT(site, name, amount) debug_count(kg, site, (uint)(amount))
#define DEBUG_ASSERT_AT(site, condition) debug_assert(kg, site, condition)
#define DEBUG_END_AT(site, reason) debug_record(kg, site, debug_value(0))

/* A thread's own copy of the globals, so that `kg` also leads to what the thread is working on. */
typedef struct {
  KernelGlobals globals;
  uint stage, pixel, sample; /* Each is NONE where it is unknown. */
  float4 paint;              /* The sample's sum for the view that is showing, and its weight. */
  float3 radiance_before;
  uint counts[KS_DEBUG_COUNTERS + 1];
} Watch;

#define KS_WATCHED(name, entry) \
  KS_INLINE void name##_watched(const KernelGlobals *kg, const Thread *thread); \
  entry \
  { \
    Watch watch = {*kg, NONE, NONE, NONE}; \
    name##_watched(&watch.globals, thread); \
    debug_hand_in_counts(&watch.globals); \
  } \
  KS_INLINE void name##_watched(const KernelGlobals *kg, const Thread *thread)

KS_INLINE Watch *debug_watch(const KernelGlobals *kg) { return (Watch *)kg; }

KS_INLINE void debug_at_pixel(const KernelGlobals *kg, const uint index) { debug_watch(kg)->pixel = index; }

typedef struct {
  uint format;
  float4 numbers;
  uint integer;
} DebugValue;

#define DEBUG_VALUE_OF(type, format, x, y, z, w, integer) \
  KS_OVERLOADED DebugValue debug_value(const type v) \
  { \
    const DebugValue value = {format, make_float4(x, y, z, w), integer}; \
    return value; \
  }

DEBUG_VALUE_OF(float, 1, v, v, v, v, 0)
#ifndef __OPENCL_VERSION__
DEBUG_VALUE_OF(double, 1, (float)v, (float)v, (float)v, 0.0f, 0)
#endif
DEBUG_VALUE_OF(float2, 2, v.x, v.y, 0.0f, 0.0f, 0)
DEBUG_VALUE_OF(float3, 3, v.x, v.y, v.z, 0.0f, 0)
DEBUG_VALUE_OF(float4, 4, v.x, v.y, v.z, v.w, 0)
DEBUG_VALUE_OF(int, FORMAT_INT, (float)v, (float)v, (float)v, 0.0f, (uint)v)
DEBUG_VALUE_OF(uint, FORMAT_UINT, (float)v, (float)v, (float)v, 0.0f, v)

/* The first record only counts the others. */
KS_INLINE void debug_record(const KernelGlobals *kg, const uint site, const DebugValue value)
{
  if (kg->params.records_paths && debug_watch(kg)->stage != NONE) {
    const uint place = atomic_add_uint(&kg->debug_records->integer, 1u) + 1;
    const DebugRecord record = {value.numbers, value.integer, value.format, site, debug_watch(kg)->stage, debug_watch(kg)->sample};
    if (place < MOST_RECORDS) {
      kg->debug_records[place] = record;
    }
  }
}

KS_INLINE void debug_view(const KernelGlobals *kg, const uint site, const DebugValue value, const bool keeps_the_first)
{
  if (keeps_the_first) {
    debug_record(kg, site, value);
  }
  if (kg->params.painted_site == site && !(keeps_the_first && debug_watch(kg)->paint.w > 0.0f)) {
    debug_watch(kg)->paint += make_float4(value.numbers.x, value.numbers.y, value.numbers.z, 1.0f);
  }
}

/* Counters have the lowest numbers. */
KS_INLINE void debug_count(const KernelGlobals *kg, const uint site, const uint amount)
{
  debug_watch(kg)->counts[site] += amount;
  if (kg->params.painted_site == site) {
    debug_watch(kg)->paint += make_float4((float)amount, (float)amount, (float)amount, 0.0f);
  }
}

/* Returns whether the tally was 0. A replay repeats samples, which must not count twice. */
KS_INLINE bool debug_tally(const KernelGlobals *kg, const uint site, const uint amount)
{
  if (amount == 0 || kg->params.replayed_pixel != NONE) {
    return false;
  }
  const uint before = atomic_add_uint(&kg->debug_tallies[site].low, amount);
  if (before + amount < before) {
    atomic_add_uint(&kg->debug_tallies[site].high, 1u);
  }
  return before == 0;
}

KS_INLINE bool debug_assert(const KernelGlobals *kg, const uint site, const bool holds)
{
  if (!holds) {
    debug_record(kg, site, debug_value(0));
    if (debug_tally(kg, site, 1)) {
      kg->debug_tallies[site].pixel = debug_watch(kg)->pixel;
      kg->debug_tallies[site].sample = debug_watch(kg)->sample;
    }
  }
  return holds;
}

KS_INLINE void debug_hand_in_counts(const KernelGlobals *kg)
{
  KS_UNROLL
  for (int site = 0; site < KS_DEBUG_COUNTERS; site++) {
    debug_tally(kg, site, debug_watch(kg)->counts[site]);
  }
}
