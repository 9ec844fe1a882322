// What the last `cuninja install` was told. The files to install are linked and described for it.
#pragma once

#include "base/json.h"

typedef struct {
    const char *destination; // absolute: the prefix, below the staging folder if there is one; NULL at first
    const char *prefix;      // where the files will be used; NULL at first
    const char *libdir;      // from the prefix; NULL for "lib"
    bool no_absolute_rpath;
} InstallOptions;

const char *install_libdir(const InstallOptions *options) NEVER_NULL;
// Takes `libdir` as a user gives it: from the prefix, which must be set, or absolute.
bool install_set_libdir(InstallOptions *options, const char *libdir);
// The one spelling of a folder below the prefix, or NULL if `written` is none.
const char *install_folder_spelling(const char *written);
cJSON *install_options_json(const InstallOptions *options);
// `object` may be NULL.
InstallOptions install_options_from(const cJSON *object);
