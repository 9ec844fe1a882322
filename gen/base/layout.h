// Where the project and the build folder are.
// Tools run in the project's root, so a path is relative to the root, or absolute, unless it says otherwise.
#pragma once

#include "base/list.h"

// cuninja's own files, in a build folder; and the nvcc wrapper's whole folder.
#define STATE_FOLDER ".cuninja"
#define PINS_FOLDER "ptx"
// Of the folder that holds one source's pins.
#define PINS_ENDING ".pins"
// Of the files that are kept for each step.
#define RECORD_EXTENSION ".key"
#define STAMP_EXTENSION ".stamp"
// Not ".d": Makefiles include all such files that they find.
#define DEPFILE_EXTENSION ".reads"
// All that the rules make, but for the editable files.
#define OUTPUTS_LIST "outputs"
// The steps of the rules, for an audit.
#define STEPS_LIST "step-list"
// In the state folder; see layout_change_marker.
#define CHANGE_MARKERS "changed"
// Hands a layout's `start` down to the steps of a build.
#define START_VARIABLE "CUNINJA_START"

// How a description's build folder differs from the nvcc wrapper's folder.
typedef struct {
    // Else they are learnt one call at a time, and nothing tells that one has gone.
    bool knows_all_sources;
    // Gen sees a new pin folder, and a back end can be asked for any file. Else calls have to be repeated.
    bool has_rules;
    // Else the root is wherever the user's build calls nvcc: its own build folder, or above the repository.
    bool root_is_project;
    // So its files must not look like the user's, and should take little room.
    bool lies_in_users_tree;
} FolderKind;

typedef struct {
    const char *root, *build; // absolute, with no links in them
    const char *build_from_root, *root_from_build;
    const char *state;
    const char *start; // the folder in which the user gives commands; NULL if it is not known
    FolderKind kind;
} Layout;

Layout layout_for_build(const char *root, const char *build);
// The nvcc wrapper's folder is its build folder and its state folder at once.
Layout layout_for_wrapper(const char *root, const char *folder);

const char *layout_in_build(const Layout *layout, const char *name) NEVER_NULL;
const char *layout_in_state(const Layout *layout, const char *name) NEVER_NULL;
// Whether `path`, as this layout spells it, lies in the build folder.
bool layout_holds(const Layout *layout, const char *path);
// Whether the build folder itself uses this name, given from there.
bool layout_takes_name(const char *name);
// The one spelling of a path that a user wrote.
const char *layout_path(const Layout *layout, const char *written) NEVER_NULL;
// The same for one that a tool has opened, in which ".." may follow a link.
const char *layout_file(const Layout *layout, const char *opened) NEVER_NULL;
// `path` as Ninja and Make, which run in the build folder, name it.
const char *layout_from_build(const Layout *layout, const char *path) NEVER_NULL;
// The name of a source below a target's folder, with "@up", "@abs" and "@build".
const char *layout_source_name(const Layout *layout, const char *source) NEVER_NULL;
// What is recorded about the step whose first output is `output`.
const char *layout_step_file(const Layout *layout, const char *output, const char *extension) NEVER_NULL;
const char *layout_record(const Layout *layout, const char *output) NEVER_NULL;
const char *layout_rules_record(const Layout *layout) NEVER_NULL;
const char *layout_step_id(const Layout *layout, const char *output) NEVER_NULL;
// A file that gets a new date whenever a command changes this output of its own. The output may not: it can
// be a link to an older file, or a folder.
const char *layout_change_marker(const Layout *layout, const char *output) NEVER_NULL;
// What a tool writes in place of `output`. It keeps the stem, after which compilers name their side files.
const char *layout_temporary(const char *output) NEVER_NULL;
