// How the user named the build folder to Ninja or Make. Both follow a link to it before they run anything,
// and the copies of a project may all have a link to one folder. Only the link tells which of them is meant.
#pragma once

#include "base/str.h"

// The user's path for the folder `build` if that goes through a link, or else `build`.
const char *folder_as_called(const char *build) NEVER_NULL;
