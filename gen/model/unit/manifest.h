// The units of a build, on disk: one line of JSON for each.
#pragma once

#include "model/unit/unit.h"

const char *manifest_path(const Layout *layout, const char *name);
// Remembers the editable files that the manifest had, and has no longer.
bool manifest_write(const Layout *layout, const char *name, Units units);
// The units of all manifests. With `mention`, only those that hold this very string.
Units manifest_read(const Layout *layout, const char *mention);
// The units that are gone, each with just those of its editable files that no other has taken over.
Units manifest_dropped(const Layout *layout);
