// One description among those that make up a build: the outermost, or a subproject. Tools run
// in the outermost one's folder, so the paths of all others are rewritten to start there.
#pragma once

#include "base/layout.h"

// Of the folder, in the build folder, that holds the files of a subproject.
#define PROJECT_ENDING ".project"

typedef struct {
    const char *name;
    const char *version; // or NULL
    const char *prefix;  // of its targets' names, such as "m:"; "" for the outermost
    const char *seed;    // for its module ids: its name, unless another project has that too
    const Layout *outer;
    Layout layout;              // as if it were built alone, into its part of the build folder
    const char *folder, *build; // those two, as the outermost project spells them
    const char *options;        // their values, as JSON
} Part;

Part *part_outermost(const Layout *layout);
// `root` is absolute.
Part *part_of_subproject(const Part *parent, const char *key, const char *root);
bool part_is_subproject(const Part *part);
// layout_path, for a path that its description holds.
const char *part_path(const Part *part, const char *written) NEVER_NULL;
// layout_source_name, as it would be if it were built alone.
const char *part_source_name(const Part *part, const char *source) NEVER_NULL;
