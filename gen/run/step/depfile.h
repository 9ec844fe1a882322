// The files that compilers, assemblers and linkers say they have read.
#pragma once

#include "run/step/run.h"

// Where a compiler is told to list its headers.
const char *headers_path(const Run *run) NEVER_NULL;
// Adds the flags that make a compiler list its headers.
void depfile_request(const Run *run, StrList *argv);
// Reads and removes that list. The step's own generated headers are left out.
bool depfile_collect(const Run *run, StrList *headers);
// Reads and removes an assembler's or a linker's list. Their temporary files are left out.
bool depfile_take(const Run *run, const char *path, StrList *files);
// Where the user's flags ask for a depfile too: ours by a run of its own, in place of depfile_request.
bool depfile_make_apart(const Run *run, StrList argv);
// The other way round, if the step has a caller's file: theirs by another run of the preprocessor.
bool depfile_make_for_caller(const Run *run, StrList preprocess);
// The depfile at `path`, which the user's flags have asked of a host compile, names intermediate files that
// do not last. This puts the CUDA source and its headers in their place.
bool depfile_name_sources(const Run *run, const char *path);
