// Writing and removing pins, so that git sees them and nothing is lost.
#pragma once

#include "edits/editable.h"

// The same paths, for each of which git has a rule that ignores it.
StrList pins_ignored_by_git(StrList paths);
// The absolute `path` need not exist.
bool git_ignores(const char *path);
// Says which rule that is, and what to do.
const char *ignored_pin_cure(const char *path);

// Gives each its path, and writes it for the file's source and architecture. Fails, and writes none, if git
// would ignore them.
bool pins_write(const Editable *editable, NewPins *pins);
// Keeps a copy of the pin, and gives the path of that. What `changes` do not name stays in a pin of format 1.
// `pin` is NULL if the file cannot be read as one.
bool pin_remove(const Layout *layout, const char *path, const Pin *pin, Changes changes, const char **copy);
