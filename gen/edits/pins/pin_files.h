// Reading, writing and removing pins, so that git sees them and nothing is lost.
#pragma once

#include "edits/guard/editable.h"

typedef struct {
    const char *title, *path;
    const char *copy; // of a pin that was removed; NULL for one that was written
} PinEvent;

typedef VEC(PinEvent) PinEvents;

// NULL if the file is no pin, or cannot be read.
const Pin *pin_read(const char *path, const char *module_id);

// The same paths, for each of which git has a rule that ignores it.
StrList pins_ignored_by_git(StrList paths);
// The absolute `path` need not exist.
bool git_ignores(const char *path);
// Says which rule that is, and what to do.
const char *ignored_pin_fix(const char *path);

// Gives each its path, and writes it for the file's source and architecture. Fails, and writes none, if git
// would ignore them.
bool pins_write(const Editable *editable, NewPins *pins);
// Writes it in its place, with its diff and its gain brought up to date, and keeps a copy of what was there.
bool pin_store(const Layout *layout, Pin *pin);
// Removes the pins of `subjects`, which lie in `path`, and keeps a copy. Without subjects, it is a file that
// cannot be read. `compiled`, if it is not NULL, tells which helpers of a shared file go with them.
bool pin_remove(const Layout *layout, const char *path, Changes subjects, const PtxModule *compiled,
                PinEvents *events);
