// The linker's options with a value, such as -rpath, in all the spellings of a compiler's command line.
#pragma once

#include "base/list.h"

#define RUN_PATH_OPTIONS "-rpath -R"
#define SONAME_OPTIONS "-soname -h"

// `flags` without the options that `names` lists, with spaces between. Their values are added to `values`.
StrList linker_options_take(StrList flags, const char *names, StrList *values);
// The same for the folders of the run path, one by one.
StrList linker_options_take_run_path(StrList flags, StrList *folders);
