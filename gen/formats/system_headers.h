// Which headers the host compiler takes for the system's.
#pragma once

#include "base/list.h"

// Those that it searches without being told to, apart from its own.
StrList system_include_folders(void);
// By its path alone. -isystem makes others so.
bool is_system_header(const char *path);

// What a line marker in preprocessed source says of the text after it.
typedef struct {
    Bytes name; // with its quotes; empty for a line that is no marker, or names no file
    bool is_system;
} LineMarker;

// The next '#' after `at` that begins a line, or `end`. `at` must lie before that.
const char *next_directive(const char *at, const char *end);
bool line_is_marker(Bytes line);
LineMarker line_marker_parse(Bytes line);
