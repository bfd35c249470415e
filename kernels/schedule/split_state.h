/* Where the split kernel keeps its paths between stages: each in a slot of kg->path_states. */
#pragma once

#include "integrator/state.h"

typedef struct {
  Path path;
  Shadow shadow;
} SplitState;

#define STATE_WORDS (uint)(sizeof(SplitState) / sizeof(uint))

/* On a GPU, each word of the state is an array over this many slots, which a warp reads at once. */
#define STATE_LANES (KS_LOCKSTEP ? SLOT_GROUP_SIZE : 1)

typedef union {
  SplitState fields;
  uint words[STATE_WORDS];
} StateWords;

KS_INLINE KS_GLOBAL uint *slot_words(const KernelGlobals *kg, const uint slot)
{
  return kg->path_states + slot / STATE_LANES * (STATE_LANES * STATE_WORDS) + slot % STATE_LANES;
}

KS_INLINE void state_load(const KernelGlobals *kg, const uint slot, StateWords *state)
{
  KS_GLOBAL const uint *stored = slot_words(kg, slot);
  KS_UNROLL
  for (uint i = 0; i < STATE_WORDS; i++) {
    state->words[i] = stored[i * STATE_LANES];
  }
}

/* A GPU writes only what changed. Its compiler then drops the loads of all that a stage never touches. */
KS_INLINE void state_store(const KernelGlobals *kg, const uint slot, const StateWords *state, const StateWords *before)
{
  KS_GLOBAL uint *stored = slot_words(kg, slot);
  KS_UNROLL
  for (uint i = 0; i < STATE_WORDS; i++) {
    if (!KS_LOCKSTEP || state->words[i] != before->words[i]) {
      stored[i * STATE_LANES] = state->words[i];
    }
  }
}
