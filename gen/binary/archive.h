// The object files in a linker's input.
#pragma once

#include "base/list.h"

typedef struct {
    const char *label; // "libx.a(y.o)"
    const char *path;  // NULL inside an ordinary archive
    Bytes content;
} Member;

typedef struct {
    VEC(Member) members;
    bool is_thin;
} LinkInput;

// A file that is no archive is its own only member.
bool link_input_read(const char *path, LinkInput *input);
