/* Every stage of a path. The megakernel and the split kernel differ only in how they schedule these. */
#pragma once

#include "integrator/camera.h"
#include "integrator/finish.h"
#include "integrator/intersect.h"
#include "integrator/shadow.h"
#include "integrator/surface.h"
#include "integrator/volume.h"
