// Compiling the CUDA sources of one call.
#pragma once

#include "stand_in/call.h"

// False if the call is one for the real nvcc after all.
bool stand_in_plan(StandIn *call, Compiled *compiled);
// Compiles, writes the depfiles, and, unless the call links, delivers the outputs.
bool stand_in_compile(const StandIn *call, Compiled *compiled);
// Fails if handing the call to the real nvcc would leave out an edit or a pin.
bool stand_in_check_unsplit(const StandIn *call);
