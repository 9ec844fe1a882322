// Each version of device code that the nvcc wrapper has made of a unit. Archives and programs may still hold
// an earlier one. Call these in the layout's root.
#pragma once

#include "base/layout.h"
#include "model/unit/unit.h"

bool version_note(const Layout *layout, const Unit *unit);
StrList versions_all(const Unit *unit);
// Those with other edits or pins than the present one.
StrList versions_with_other_edits(const Unit *unit);
