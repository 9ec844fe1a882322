// The file that keeps edits in a repository. Its text is a stored format, which every later release must
// read.
#pragma once

#include "ptx/change.h"

typedef struct {
    const char *toolkit, *options, *module_id;
    Changes changes;
} Pin;

const char *pin_text(const Pin *pin);
// Names that hold the module id get `module_id` in its place.
bool pin_parse(const char *path, const char *text, const char *module_id, Pin *pin);
