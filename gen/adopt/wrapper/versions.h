// Each version of device code that the nvcc wrapper has made of a unit. Archives and programs may still hold
// an earlier one. Call these in the layout's root.
#pragma once

#include "base/layout.h"
#include "model/unit/unit.h"

// The hash of an object's fatbin, or else of the whole result; NULL if there is none.
const char *version_present(const Unit *unit);
bool version_note(const Layout *layout, const Unit *unit);
StrList versions_all(const Unit *unit);
// Those with other edits or pins than the present one.
StrList versions_with_other_edits(const Unit *unit);
