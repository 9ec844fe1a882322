// Whether an edited kernel is the one that a link will take.
#pragma once

#include "base/layout.h"
#include "model/unit/unit.h"

// One editable file of a link. Those of several build folders can be compared.
typedef struct {
    const Layout *layout;
    const Unit *unit;
    const char *arch;
    const char *path; // absolute
    StrList changed;  // the keys of its changed kernels that others can have copies of
} LinkedFile;

typedef VEC(LinkedFile) LinkedFiles;

// Whether one link may take both.
typedef bool MayMeet(const LinkedFile *a, const LinkedFile *b);

// Call in the layout's root.
void linked_files_add(LinkedFiles *files, const Layout *layout, Units units);
// Fails if one of `others` has another body for a kernel that one of `edited` has changed, and the link may
// pick that. Without `may_meet`, all are in one link.
bool copies_agree(LinkedFiles edited, LinkedFiles others, MayMeet *may_meet);
// The same for all files of `targets`.
bool copies_check(const Layout *layout, StrList targets);

// variants.c. Fails if two compiles of one source, in `targets`, give a kernel different code under one weak
// symbol.
bool variants_check(const Layout *layout, StrList targets);
