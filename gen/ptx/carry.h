// Putting changes into another module, with their generated names put right.
#pragma once

#include "ptx/change.h"

const char *changes_apply(const PtxModule *base, Changes changes);
