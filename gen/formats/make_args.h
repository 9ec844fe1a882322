// Make's command line. Ninja's agrees with it on -C and -f.
#pragma once

#include "base/list.h"

typedef struct {
    Buffer switches;      // the letters of the options without a value
    StrList long_options; // as they are written
    StrList folders, makefiles;
} MakeArgs;

// Any command can be read: words that Make would not know are passed over.
MakeArgs make_args_parse(StrList words);
// The options that a Make hands to its recipes, from the value of MAKEFLAGS.
MakeArgs make_args_inherited(const char *makeflags);
