// Tells a save during a build, which calls for another, from the build's own writes, which must not.
#pragma once

#include "model/probe/accesses.h"
#include "watch/snapshot.h"

// Each change is one, unless the records show that the build has read it, or `writes` that the build has made
// it. `before` has the signatures from before the build, as far as they were known.
StrList saves_during_build(const WatchList *watch_list, const Map *before, const WatchSnapshot *now,
                           const Accesses *writes);
