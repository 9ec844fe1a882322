// Watching a build for the compilers and archivers that it runs, by whatever path it names them.
#pragma once

#include "base/list.h"

#include <stdint.h>

typedef enum { CALL_NVCC, CALL_CXX, CALL_CC, CALL_AR, CALL_OTHER_TOOL } CallKind;

typedef struct {
    CallKind kind;
    const char *folder;
    StrList argv;
    StrList environment; // NAME=VALUE
    int64_t build_start; // as a file's time
} Call;

typedef VEC(Call) Calls;

// Fails if the build does.
bool trace_build(StrList command, Calls *calls);
