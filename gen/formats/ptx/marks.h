// What cuninja notes about an edit, as comment lines above the function. Being part of the editable file, a
// mark cannot be lost apart from its edit.
#pragma once

#include "base/list.h"

typedef enum {
    MARK_KEPT,     // over a change of the source
    MARK_STALE,    // its value names the saved PTX that the edit was made on
    MARK_REPLACES, // its value is "SYMBOL in PATH", of the pin that was merged
    MARK_ABSORBED, // the compiler now makes the same code; its value is as MARK_STALE's
    MARK_OUTDATED, // an old copy of the file has brought this code back; its value names that copy's base
    // At the end of the compiler's PTX, and never in what a tool reads. Its value is "DIGEST SYMBOL".
    MARK_LAMBDA_SOURCE,
} Mark;

const char *mark_line(Mark mark, const char *value);
// Of each such line in `text`.
StrList mark_values(const char *text, Mark mark);
const char *without_marks(const char *text, Mark mark);
// `comment` with this mark, and no other of its kind.
const char *with_mark(const char *comment, Mark mark, const char *value);
// The value of `old` stays.
const char *with_mark_in_place_of(const char *comment, Mark mark, Mark old);
// The first line that a merge, or git, has left in `text` for a conflict; or NULL.
const char *conflict_marker(Bytes text);
