// The cubins of a git revision. Its build is set up in a snapshot, and there only the sources are compiled
// whose files, flags or pins differ from the checkout's.
#pragma once

#include "inspect/sides/changed_files.h"
#include "inspect/sides/side.h"

bool revision_cubins(const SideScope *scope, const char *name, SideCubins present, SideCubins *cubins);

// What is known of the inputs that git does not track.
typedef struct {
    SnapshotFiles files; // as the revision generates them
    const char *folder;  // the build folder, if it holds some of those and lies beside the checkout
    Map downloaded;      // both sides ask for the same download
    Map outdated;        // the sides generate different ones, and the checkout's is not its side's
} GeneratedFiles;

// What the two kinds of build share.
typedef struct {
    const SideScope *scope;
    Snapshot snapshot;
    ChangedFiles changed;
    GeneratedFiles generated;
    Workspace *copy; // the revision's workspace
    StrList own;     // see snapshot_link
    Map one_sided;   // the names of the files that only one side has
    Map same;        // the identities of the units that need no compile
    SideCubins made; // those of the others
} Revision;

// The absolute paths of what cicc has read for the unit; none if that is not known.
StrList revision_inputs(const Workspace *workspace, const Unit *unit);
// Whether the revision has the same source, headers and pins for this unit of the checkout.
bool revision_has_same_files(Revision *revision, const Unit *unit);

// These set `same` and `made`. The first generates rules, and so enters the snapshot.
bool revision_build_description(Revision *revision);
bool revision_build_calls(Revision *revision);
