// The flags with which a host compiler writes more than its output.
#pragma once

#include "base/list.h"

typedef struct {
    bool is_asked;    // or may be, in a response file
    const char *path; // NULL if the compiler names it after its output
    StrList others;   // the command without these flags
} DepfileFlags;

DepfileFlags flags_for_depfile(StrList argv);
// Whether it may write or read files that it names after its output, or a depfile.
bool flags_have_side_files(StrList argv);
// Whether some of their names hold the source's extension too, as k.cpp.005t.original does.
bool flags_have_dumps(StrList argv);
// False too if that cannot be known.
bool side_files_are_there(StrList argv, const char *output);
