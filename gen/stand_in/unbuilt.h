// A build that passes may still have left out an edit or a pin: it did not call the stand-in for that file.
#pragma once

#include "base/list.h"

// Warns of each, with the cure, for the project in which `command` has just run. Changes the working folder.
void unbuilt_warn(StrList command);
