// What one round of `cuninja watch` tells the next. Each round is a process, so that its memory ends with it.
#pragma once

#include "base/map.h"

// A descriptor for notes_read and notes_write, or -1.
int notes_create(void);
// From strings to strings.
Map notes_read(int notes);
bool notes_write(int notes, const Map *map);
