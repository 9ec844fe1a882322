// Where a tool can be held: after each line marker that leads into one of the user's files, or back into it.
#pragma once

#include "base/layout.h"
#include "base/list.h"

typedef struct {
    size_t offset;    // in the preprocessed text
    const char *file; // as the preprocessor spells it
    size_t line;
    size_t fixed;     // the bytes of the file before that line; only from points_in_file
    const char *hash; // stands for all that precedes the point
} Point;

typedef VEC(Point) Points;

Points points_find(Bytes text);
// The first of the `changed` files that the text comes to, as the points spell it; or NULL.
const char *points_first_changed(Points points, const Layout *layout, StrList changed);
// Those of `file`. Their hashes also cover its own text up to each, in which macros and comments count.
Points points_in_file(Points points, const char *file);
// The last point whose hash is among those of the run before. Failing that, the last in `file`, since edits
// mostly follow the includes. NULL if there is none.
const Point *points_choose(Points points, StrList earlier_hashes, const char *file);
StrList points_hashes(Points points);
