// The object files in a linker's input.
#pragma once

#include "base/list.h"

typedef struct {
    const char *label; // "libx.a(y.o)"
    const char *path;  // of the object, or of the ordinary archive that holds it
    Bytes content;
} Member;

typedef struct {
    VEC(Member) members;
    bool is_thin;
    StrList files; // all that a thin archive refers to
} LinkInput;

// A file that is no archive is its own only member.
bool link_input_read(const char *path, LinkInput *input);
