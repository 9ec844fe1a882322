// The ways out of a stale edit, each for just the chosen functions. All keep a copy of the file first.
#pragma once

#include "edits/guard/editable.h"

// Back to the pin or the compiler's code. With `merged` NULL, the whole file.
bool edits_reset(Editable *editable, const Merged *merged, Changes chosen, const char **copy);
// Moves the file onto the compiler's present PTX. `carried` takes the place of the stale edits in `settled`;
// the others stay stale.
bool edits_settle(Editable *editable, const Merged *merged, Changes settled, Changes carried);
// For a file whose base is no longer known: all in it that differs from the compiler's PTX is an edit.
bool edits_accept_file(Editable *editable);
// Drops the edits of a file that is no longer built.
bool edits_reset_orphan(const Layout *layout, const char *path, const char **copy);
// Adds `carried` to `changes`, after the items of its own that it names. `origin` is what it was made from,
// among `siblings`.
void add_with_helpers(Changes *changes, const Change *carried, const Change *origin, Changes siblings,
                      const PtxModule *compiled);
