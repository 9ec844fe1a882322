// Only ptxas -v counts spilled bytes, and that flag changes the cubin. So a build only notes where a cubin
// shows signs of spills, and ptxas runs once more when somebody asks for the figures.
#pragma once

#include "base/list.h"

// Puts the figures into the records of these cubins, as far as their PTX is still what was assembled.
bool spills_count(StrList cubins);
