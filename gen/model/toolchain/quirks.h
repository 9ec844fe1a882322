// What the steps must know of the compilers' own habits.
#pragma once

#include "base/list.h"

// Whether a compiler with these arguments writes lines or columns into its output.
bool flags_record_places(StrList argv);
// The same, from a line marker of its input. That sees through a wrapper script, which can have any name and
// add flags.
bool marker_shows_recorded_places(Bytes marker);
// Whether cicc with these arguments copies the source into the PTX, comments and all.
bool flags_copy_source(StrList argv);
// cicc writes file names into its stub's line markers without escaping them.
Bytes stub_mended(Bytes stub);
// The sources that line information names. ptxas writes the date and size of each into the cubin.
StrList ptx_dated_sources(const char *ptx);
