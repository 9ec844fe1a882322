// What the nvcc wrapper notes of the build around it, so that `cuninja exec` can have that build compile a
// source again. All of it can be lost at no harm to an edit.
#pragma once

#include "base/layout.h"
#include "model/unit/unit.h"

#include <stdint.h>

typedef enum { BUILDER_UNKNOWN, BUILDER_MAKE, BUILDER_NINJA, BUILDER_CARGO } BuildTool;

// Of a unit's last compile. Paths are absolute.
typedef struct {
    const char *command; // stands for that of `cuninja exec`; NULL without it
    BuildTool builder;
    const char *program, *folder; // Make or Ninja, and where it ran; or the OUT_DIR of Cargo's build script
    const char *target;           // of Make's recipe, or NULL
    StrList outer_targets;        // of the recipes that have led to that Make
    bool is_intermediate;         // the build itself has moved or deleted the output
    int64_t date;                 // 0 if nothing is noted
} CompileOrigin;

// A program or shared library, and the wrapper's targets that its last link took.
typedef struct {
    const char *output;
    StrList targets;
    const char *command, *recipe_target; // as in an Origin; only in what is read back
} Link;

typedef VEC(Link) Links;

// Gives the command its name in the environment.
bool history_start_command(StrList command);
// That name; NULL outside `cuninja exec`.
const char *history_command(void);
// The wrapper's folders in which that command has ever compiled.
StrList history_folders(void);

// Call these in the layout's root.
bool history_note_compile(const Layout *layout, const Unit *unit);
bool history_note_intermediate(const Unit *unit);
CompileOrigin history_origin(const Unit *unit);
// Stamps are files that keep an outer Make from starting the Make that compiles the unit.
bool history_note_stamps(const Unit *unit, StrList stamps);
// Those that exist.
StrList history_stamps(const Unit *unit);
bool history_note_link(const Layout *layout, Link link);
// The links that have taken `target`, and their outputs.
Links history_links(const Layout *layout, const char *target);
StrList history_links_of(const Layout *layout, const char *target);
