// Programs and shared libraries that hold a compile's device code with other edits or pins than it has now.
// The object may well be up to date: a build need not know all that its links read.
#pragma once

#include "adopt/wrapper/compiles.h"

// Their content decides. Call in the root of the compile's layout.
Links stale_programs(const WrappedCompile *compile, WrappedCompiles all);
