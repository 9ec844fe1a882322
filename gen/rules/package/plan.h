// What `cuninja install` puts where. gen works it out, from the InstallOptions.
#pragma once

#include "base/layout.h"

typedef enum {
    ENTRY_PROGRAM, // or a shared library of the project's
    ENTRY_FILE,
    ENTRY_COPY,    // a file that stays executable if it is
    ENTRY_LIBRARY, // a shared one from elsewhere, which may go by a soname too
    ENTRY_LINK,    // `from` is its text
    ENTRY_TEXT,    // `from` is its content
    ENTRY_TREE,    // an include folder
    ENTRY_HEADERS, // one that holds a whole project
} EntryKind;

typedef struct {
    EntryKind kind;
    const char *from;
    const char *to;   // from the prefix
    StrList excluded; // of a folder
    StrList searched; // the project's folders that may hold what a library loads
} InstallEntry;

typedef VEC(InstallEntry) InstallEntries;

typedef struct {
    InstallEntries entries;
    StrList needs;     // the files to build first
    StrList obstacles; // why the installed package would not work
} InstallPlan;

const char *install_plan_path(const Layout *layout);
// An empty plan has no file.
bool install_plan_write(const Layout *layout, const InstallPlan *plan);
InstallPlan install_plan_read(const Layout *layout);
// Fails, and says why, if the plan cannot be carried out into `prefix`.
bool install_plan_check(const Layout *layout, const InstallPlan *plan, const char *prefix);
