// Whether an output of the nvcc wrapper holds its unit's last device code. The content decides, since plain
// nvcc may have replaced the file, or the build may have stripped it. Call these in the layout's root.
#pragma once

#include "model/unit/unit.h"

bool delivery_is_intact(const Unit *unit);
// Notes that the output, as it is now, was made of the unit's result: a link may leave no fatbin to tell by.
bool delivery_note(const Unit *unit);
// The file `name` in the unit's own folder.
const char *delivery_file(const Unit *unit, const char *name);
// NULL if it makes none.
const char *unit_fatbin_hash(const Unit *unit);
// Of the fatbins that lie anywhere in `content`, be that an object, an archive or a program.
StrList fatbin_hashes(Bytes content);
