// What `cuninja init` can tell from the text of the sources in and below the working folder.
#pragma once

#include "base/list.h"

typedef struct {
    StrList programs, others; // the sources with a main(), and those without
    StrList includes;         // the folders in which their #include lines find the project's headers
    StrList libs;             // the toolkit's, by the headers and functions that they name
    StrList left_out;         // "PATH: why", for what needs a target that cannot be guessed
    bool needs_rdc;
} SourceScan;

SourceScan scan_sources(void);
// The `cuninja import` command for the build that the working folder has already, or NULL.
const char *import_command_here(void);
// platforms.c. "Windows" or the like, for a source that is not for CUDA on Linux; else NULL.
const char *source_other_platform(const char *path);
// By its name, or that of a folder.
bool source_seems_test(const char *path);
