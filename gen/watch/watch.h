// The loop of `cuninja watch`: build, run, wait for a save.
#pragma once

#include "watch/watched.h"

// Until a signal asks for the end.
bool watch_until_stopped(const Watched *watched);
// Adds their number to `count`.
bool watch_stop_compilers(Layouts layouts, size_t *count);
