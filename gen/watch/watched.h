// The build that `cuninja watch` repeats: a description's, or the user's own. Call these in the folder where
// the watch started.
#pragma once

#include "run/folder/backend.h"
#include "workspace/query.h"

typedef struct {
    const Query *query;
    GenRequest gen;
    BackendRun backend;
    StrList command; // the user's own build; empty for a description's
    const char *run; // a shell command for after each good build, or NULL
} Watched;

typedef VEC(Layout) Layouts;

// Fails for what no save would mend.
bool watched_check(const Watched *watched);
bool watched_build(const Watched *watched);
// Whether the run is `cuninja replay`, which needs only cubins, and replaces drafts by itself.
bool watched_only_replays(const Watched *watched);
// Whether a draft would come sooner than the whole compile, and could not be installed.
bool watched_may_draft(const Watched *watched);
// Its absolute path.
const char *watched_description(const Watched *watched);
// The build folders, whether or not they exist.
Layouts watched_layouts(const Watched *watched);
// Those of both kinds of build.
Layouts watched_possible_layouts(const Watched *watched);

// changed_rows.c. The rows of the report that a build has added or changed. `start` is the build's, by the
// clock that dates files. `kernel_notes` holds the kernels of the build before, and gets this one's.
bool changed_rows_print(Layouts layouts, int64_t start, int kernel_notes);
