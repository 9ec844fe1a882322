// Having a user's build make an output again. No file's content is touched: the build's own outputs are dated
// back, and get their dates again if it leaves them alone.
#pragma once

#include "adopt/wrapper/history.h"
#include "base/map.h"

typedef struct {
    const char *path;
    int64_t date;
} Backdated;

// A zeroed one is empty.
typedef struct {
    VEC(Backdated) files;
    Map ninja_edges; // by folder
} Remake;

// These do what they can: what they could not do shows in the outputs afterwards.
void remake_file(Remake *remake, const char *path);
// For a program or a shared library. It may wait, for a second at most.
void remake_program(Remake *remake, const char *path);
// Objects, archives, programs and fatbins come from tools. Any other output may be a person's work, unless a
// compile has once given just that.
bool may_be_replaced(const Unit *unit);
// Call in the layout's root.
void remake_unit(Remake *remake, const Layout *layout, const Unit *unit);
void remake_restore(const Remake *remake);
