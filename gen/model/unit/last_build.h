// Which build last compiled device code, and which units it has dropped: what tells the previous build's code
// from the present.
#pragma once

#include "model/unit/unit.h"

#include <stdint.h>

typedef struct {
    const char *id; // NULL if none has run since units were dropped
    int64_t time;
    Units removed;
} LastBuild;

// For a step that compiles device code.
bool last_build_note(const Layout *layout);
// They count for the next build that does.
bool last_build_note_removed(const Layout *layout, Units units);
// For a link: a build that has only dropped units compiles nothing.
bool last_build_note_link(const Layout *layout);
LastBuild last_build_read(const Layout *layout);
