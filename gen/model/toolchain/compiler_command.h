// A host compiler as users name it in CXX or CC: perhaps after a launcher, perhaps with arguments.
#pragma once

#include "base/list.h"

typedef struct {
    StrList launcher;     // as in "env A=1"; its program is absolute
    const char *compiler; // absolute
    StrList arguments;
} CompilerCommand;

// False, with no error recorded, if `text` does not lead to programs that exist.
bool compiler_command_read(const char *text, CompilerCommand *command);
// nvcc takes only one program for its host compiler. With a launcher that is a script, which this writes
// below `folder`.
bool compiler_command_program(const CompilerCommand *command, const char *folder, const char **program);
