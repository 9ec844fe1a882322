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
// By its name, or that of a folder.
bool source_seems_test(const char *path);
