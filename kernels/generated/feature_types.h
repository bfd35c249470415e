/* Generated from the .toml files. Edits here have no effect. */
#pragma once

#if KS_EXPERIMENTAL
#line 1 "features/branched/feature.toml"
#include "features/branched/types.h"
#endif
#if KS_EXPERIMENTAL
#line 1 "features/subsurface/feature.toml"
#include "features/subsurface/types.h"
#endif
