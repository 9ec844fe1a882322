// The commands that messages name. Each works as it stands, and for no more than it is about.
#pragma once

#include "edits/guard/editable.h"

// `cuninja ptx WORDS…` for this build.
const char *ptx_command(const Layout *layout, StrList words);
// For one file of a unit. `more` follows.
const char *unit_command(const Layout *layout, const char *verb, const Unit *unit, const char *arch,
                         StrList more);
const char *editable_command(const Editable *editable, const char *verb);
// For one change in that file.
const char *change_command(const Editable *editable, const Merged *merged, const Change *change,
                           const char *verb);
// Resets just this edit, or unpins just this function.
const char *drop_command(const Editable *editable, const Merged *merged, const Change *change);
// Carries what `from` holds of `symbol` into a unit's file, and, with `pins_it`, pins the result.
const char *adopt_command(const Layout *layout, const char *from, const char *symbol, const Unit *unit,
                          const char *arch, bool pins_it);
