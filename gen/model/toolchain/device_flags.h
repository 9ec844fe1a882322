// The flags that shape a source's PTX, spelled the same by every kind of build, toolkit and checkout.
#pragma once

#include "model/toolchain/cicc_call.h"
#include "model/toolchain/recipe_types.h"

// Sorted. A flag that is not known to matter is left out: a pin then goes stale, and is not skipped.
StrList device_flags(const Recipe *recipe);
// The call with `others` in place of its `own` such flags. Neither list may differ from the other in -G.
CiccCall cicc_call_with_flags(CiccCall call, StrList own, StrList others);
