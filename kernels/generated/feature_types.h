/* Generated from the .toml files. Edits here have no effect. */
#pragma once

#line 1 "features/anisotropy/feature.toml"
#include "features/anisotropy/types.h"
#if KS_EXPERIMENTAL
#line 1 "features/branched/feature.toml"
#include "features/branched/types.h"
#endif
#line 1 "features/iridescence/feature.toml"
#include "features/iridescence/types.h"
#if KS_EXPERIMENTAL
#line 1 "features/radiance_cache/feature.toml"
#include "features/radiance_cache/types.h"
#endif
#if KS_EXPERIMENTAL
#line 1 "features/subsurface/feature.toml"
#include "features/subsurface/types.h"
#endif
