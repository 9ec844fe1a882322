// Keeping builds and steps out of each other's way.
#pragma once

#include "base/layout.h"

// Fails while another Ninja is building in the folder: two would write one log, and take each other's
// depfiles.
bool claim_folder(const Layout *layout);
// Make has no pools, so its heavy steps share a number of locks. The slot is held until the step ends.
void wait_for_slot(const Layout *layout, size_t slots);
