// A build folder, or the nvcc wrapper's, has one version: RULES_VERSION. In a folder of another, all is made
// again. The editable files, their bases, saved/ and the settings stay.
#pragma once

#include "base/layout.h"

bool folder_has_this_version(const Layout *layout);
// Removes all that another version has told the back ends of its steps. The records stay, since they tell
// what a step has written from what a user has.
bool folder_take_this_version(const Layout *layout);
