// Callers that want something else of the nvcc wrapper than a compile with editable PTX.
#pragma once

#include "adopt/wrapper/call.h"

// Whether CMake or Meson is trying out the compiler.
bool caller_is_probing(const WrapperCall *call);
// A compiler cache knows nothing of edits and pins, so it must neither keep nor supply an output that can
// have them. True if the call ends here, with `status`.
bool caller_is_turned_away(const WrapperCall *call, int *status);
