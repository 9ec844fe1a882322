// Pins and edits that no compile uses any more.
#pragma once

#include "edits/guard/editable.h"

typedef struct {
    const char *path;   // of the pin, or the editable file
    const char *source; // that it was made for; NULL if that is not known
    const char *arch;
    const char *cause;
    const Pin *pin; // NULL for an edit, and for a pin that cannot be read
    bool is_edit;
    bool is_lost; // no other options or architectures would bring it back, so it stops the build
} Orphan;

typedef VEC(Orphan) Orphans;

typedef struct {
    Orphans orphans;
    Orphans spares; // pins for another architecture, of a kernel that has one for this build's
} OrphanSearch;

// The nvcc wrapper learns of its sources one by one, so during a build only some of its orphans are sure.
// With `is_complete`, `units` are taken to be all.
OrphanSearch orphans_find(const Layout *layout, Units units, bool is_complete);
// What it holds: "the pin of k(int*)".
const char *orphan_title(const Layout *layout, const Orphan *orphan);
// Lines of "what it does:  COMMAND".
StrList orphan_fixes(const Layout *layout, Units units, const Orphan *orphan);
// The hand edits in a file that is no longer built. Their names get `module_id`.
bool orphan_edits(const Layout *layout, const char *path, const char *module_id, Changes *edits);
Changes orphan_changes(const Layout *layout, const Orphan *orphan);

// orphan_check.c

// True once in a build: the caller is then the one to check them.
bool orphans_are_news(const Layout *layout);
// Those that a build must speak of.
Orphans orphans_of_build(const Layout *layout);
// Fails if one is lost. Then every later build stops too, even one that would have had nothing to do.
bool orphans_refuse_lost(const Layout *layout, Orphans orphans);
void orphans_warn_of(const Layout *layout, Orphans orphans);
// All of these, unless this build has done them already.
bool orphans_check(const Layout *layout);
// For a command that builds nothing: it only warns, and the next build stops.
void orphans_warn(const Layout *layout);
