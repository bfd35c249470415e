/* What a branched path carries. */
#pragma once

#include "compat/compat.h"

typedef struct {
  uint next, count; /* The next branch to follow from the fork, and how many there are. Both are 0 until the fork is reached. */
} Branching;
