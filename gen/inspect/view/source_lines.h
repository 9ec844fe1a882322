// Which line of the source each line of a function's PTX comes from. If the build has no -lineinfo, a copy is
// compiled with it on the side, and used only if it gives the same machine code.
#pragma once

#include "formats/ptx/module.h"
#include "workspace/workspace.h"

typedef struct SourcePlace SourcePlace;
struct SourcePlace {
    const char *path; // absolute
    size_t line;
    const SourcePlace *caller; // where it is inlined, or NULL
};

typedef struct {
    size_t number; // in the file
    const char *text;
    const SourcePlace *place; // NULL if it has none
    bool is_edited;           // the compiler has not written it
} PtxLine;

typedef VEC(PtxLine) PtxLines;

// One function in one PTX file of a build.
typedef struct {
    const Workspace *workspace;
    const Unit *unit;
    const char *editable;    // from the workspace's root
    const PtxasCall *ptxas;  // NULL if no cubin is made of it
    const PtxModule *module; // with the edits and pins that are to be shown
    const char *symbol;
} PtxFunction;

// Its lines, then with `with_callees` those of the functions that it calls; without line information. They
// have no places yet.
bool ptx_lines_read(const PtxFunction *function, bool with_callees, PtxLines *lines);
bool ptx_lines_place(const PtxFunction *function, PtxLines lines);
// ptxas on the function in `text`, with `more_flags`, gives the cubin and a digest of the function's code.
bool function_assemble(const PtxFunction *function, const char *text, StrList more_flags, Bytes *cubin,
                       const char **digest);
