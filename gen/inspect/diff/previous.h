// The cubins of the build before the last one that compiled device code.
#pragma once

#include "inspect/sides/side.h"

// `present` may come from several of the nvcc wrapper's folders.
bool previous_cubins(SideCubins present, const char *arch, SideCubins *previous);
