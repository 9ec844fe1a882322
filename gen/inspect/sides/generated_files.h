// The inputs that git does not track, such as generated headers. A revision may have had other ones, so they
// are made again in a copy of it, and where that fails, it shares the checkout's only if nothing casts doubt
// on them.
#pragma once

#include "inspect/sides/revision.h"

// Sets `generated`, before the snapshot is linked.
bool generated_files_make(Revision *revision);
// After the revision's build: fails if it has read a file of the checkout that may not have been its own.
bool generated_files_check(const Revision *revision);
