// Putting changes into another module, with their generated names put right.
#pragma once

#include "edits/changes/change.h"

// The text of `base`, byte for byte but for the changed items.
const char *changes_apply(const PtxModule *base, Changes changes);
