// The paths among a tool's flags, for flags that must work from another folder.
#pragma once

#include "base/list.h"

typedef enum {
    FLAG_FOLDER,
    FLAG_FILE, // which the tool may search for
    FLAG_WORD, // that only looks like a file's name
} FlagPath;

typedef const char *FlagPathChange(const char *path, FlagPath kind, void *context);

StrList flags_change_paths(StrList flags, FlagPathChange *change, void *context);
