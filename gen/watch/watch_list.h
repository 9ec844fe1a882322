// The files whose change calls for a build, as the last build has left word of them. All paths are absolute.
#pragma once

#include "base/layout.h"
#include "rules/fresh/failures.h"

typedef struct {
    const char *path;
    const char *signature;     // now
    const Layout *editable_in; // NULL unless it is an editable PTX file
    bool is_generated;         // a command's output, which users may change too
    bool is_recorded;
    bool is_behind;     // a step has read another version of it
    bool was_overtaken; // a step of the last build has
} Input;

typedef struct {
    int64_t start; // of the last build, by the clock that dates files
    bool has_failed;
    bool is_users_build; // which may read files that no step knows of
    VEC(Input *) inputs; // whether or not they exist
    Map by_path;
    Map names;              // each part of their paths, and what searches have asked for
    Map outputs;            // files and folders that builds write
    Map globbed;            // FOLDER/*.EXTENSION, where a pattern may have found an input
    StrList folders, trees; // in which new files count; the latter with all below them
} WatchList;

void watch_list_add_file(WatchList *watch_list, const char *path);
// What the records of this folder name.
void watch_list_add_build(WatchList *watch_list, const Layout *layout);
// Follows the #include lines, since no compiler has listed the headers.
void watch_list_add_failure(WatchList *watch_list, const Failure *failure);
// The working folder, and those that the user's command names.
StrList command_places(StrList command);
// The scripts and Makefiles that a command names or implies.
void watch_list_add_command(WatchList *watch_list, StrList command);

// Whether a file that no record names could be read by the next build, if it were new.
bool watch_list_covers(const WatchList *watch_list, const char *folder, const char *name);
