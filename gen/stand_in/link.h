// What is left of a call for the real nvcc: other languages, archives and links.
#pragma once

#include "stand_in/call.h"

// Returns the exit status.
int stand_in_finish(const StandIn *call, const Compiled *compiled);
