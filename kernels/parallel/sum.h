/* Sums that many threads add to at once. They are integers, so the order of the additions cannot change them. */
#pragma once

#include "util/math.h"

/* A 64-bit sum. OpenCL 1.2 promises only 32-bit atomics, so the carry is an addition of its own.
 * Read it in a later launch than the one that adds to it. */
typedef struct {
  uint low, high;
} WideSum;

KS_INLINE void wide_sum_add(KS_GLOBAL WideSum *sum, const uint low, const uint high)
{
  const uint before = atomic_add_uint(&sum->low, low);
  const uint carried = high + (uint)(before + low < before);
  if (carried != 0) {
    atomic_add_uint(&sum->high, carried);
  }
}

/* A fixed-point sum is a WideSum in units of 2^-20. It takes values from 0 to FIXED_LARGEST, and holds up to 1.7e13. */
#define FIXED_ONE 1048576.0f
#define FIXED_LARGEST 1e9f
#define WIDE_SUM_CARRY 4294967296.0f

/* A NaN counts as 0. */
KS_INLINE void fixed_sum_add(KS_GLOBAL WideSum *sum, const float value)
{
  const float units = is_finite(value) ? floor(clamp(value, 0.0f, FIXED_LARGEST) * FIXED_ONE + 0.5f) : 0.0f;
  const float high = floor(units * (1.0f / WIDE_SUM_CARRY));
  wide_sum_add(sum, (uint)(units - high * WIDE_SUM_CARRY), (uint)high);
}

KS_INLINE float fixed_sum_value(const WideSum sum) { return ((float)sum.high * WIDE_SUM_CARRY + (float)sum.low) * (1.0f / FIXED_ONE); }
