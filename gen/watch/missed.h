// Tells a save during a build, which calls for another, from the build's own writes, which must not.
#pragma once

#include "watch/survey.h"

// `before` has the signatures from before the build, as far as they were known. `writes` is what this
// function has noted of the build before, and is replaced. Changes the working folder.
StrList missed_saves(const Interests *interests, const Map *before, const Survey *now, Map *writes);
