// What a build folder remembers from one gen to the next.
#pragma once

#include "base/json.h"
#include "base/layout.h"
#include "model/project/scope.h"
#include "model/toolchain/toolchain.h"
#include "rules/emit/backends.h"

typedef struct {
    Layout layout;
    const Backend *backend;
    const char *description; // absolute; NULL if the folder has no memory
    cJSON *defines, *environment;
    const char *native;
    InstallOptions install;
    const char *through_link; // the way to the description from a link to the folder; NULL if none was used
} BuildFolder;

// Whether `path` is a build folder, with its memory.
bool build_folder_exists(const char *path);
// Sets all but the layout.
bool build_folder_load(const char *build, BuildFolder *folder);
bool build_folder_save(const BuildFolder *folder);
const char *build_folder_file(const Layout *layout);

// The variables that choose tools and flags, as they are now.
cJSON *environment_capture(void);
void environment_restore(const cJSON *captured);
// Takes over those of nvcc's own variables that are set to something new. Returns whether there was one.
bool environment_update(cJSON *captured);
// Steps get the present PATH. If a compiler's wrapper finds another compiler on that, the rules must be made
// for it, so this takes it over. Returns whether it did.
bool environment_follow_path(BuildFolder *folder);

// `scope` may be NULL, where there is no description.
bool tools_choose(Scope *scope, const cJSON *defines, const char *cache_folder, Toolchain *toolchain);
// Lays -D and -U over `defines`, and gives the names that were set.
StrList defines_apply(cJSON *defines, StrList settings, StrList forgotten);

// called_path.c. The user's path for the folder `build` if that goes through a link, or else `build`.
const char *folder_as_called(const char *build) NEVER_NULL;
