// Telling the caller's build of headers, PTX files and pins.
#pragma once

#include "stand_in/call.h"

// Writes the part of deps.mk for each output, and the depfile that the call asks for.
bool stand_in_write_deps(const StandIn *call, const Compiled *compiled);
