// The device code of a build, and of its other versions: the compiler's own, the pinned, and
// a git revision's. What has to be compiled is kept for the next time.
#pragma once

#include "workspace/workspace.h"

typedef enum { SIDE_COMPILER, SIDE_PIN, SIDE_REVISION } SideKind;

typedef struct {
    SideKind kind;
    const char *name; // as the user gave it
} Side;

// Its paths are absolute. Two sides that have the same code for it may name the same file.
typedef struct {
    const Unit *unit;       // a compile, or a device link under LTO
    const char *root;       // from which the unit's own paths count
    const char *arch;       // "sm_90"
    const PtxasCall *ptxas; // NULL, like `ptx`, if it is not made of an editable file
    const char *ptx;        // what ptxas has read
    const char *cubin;
    const Workspace *workspace; // that has the unit: the user's, or that of a revision's copy
} SideCubin;

typedef VEC(SideCubin) SideCubins;

typedef struct {
    const Workspace *workspace; // open, with its rules up to date; the process is in its root
    Units units;                // those of its units that matter
    const char *arch;           // such as "90"; NULL for all
    bool wants_removed;         // also the units that only the other side has
    bool wants_links;           // also the device links that need no LTO
} SideScope;

// "compiler", "pin", or else a revision.
Side side_named(const char *name);
// "the compiler's code", "HEAD~1"
const char *side_title(Side side);

// The sources as they are now, with their edits and pins. A description's cubins are built. Under the nvcc
// wrapper, those that are out of date are made on the side.
bool side_present(const SideScope *scope, SideCubins *present);
// `present` is what side_present gave for the same scope. A unit that the side lacks has no cubin in `other`.
bool side_other(const SideScope *scope, Side side, SideCubins present, SideCubins *other);
// The cubin of the same target, source, variant and architecture, or NULL.
const SideCubin *side_counterpart(SideCubins cubins, const SideCubin *cubin);
