// The directives with which a source begins, as a held preprocessor reads them: without the comments and
// blank lines between them, in which sources differ.
#pragma once

#include "run/share/points.h"

typedef struct {
    Bytes text;    // within the source, without a comment after it
    size_t line;   // there
    bool includes; // else it defines or undefines a macro
} Directive;

typedef struct {
    Bytes source;
    VEC(Directive) directives;
} SourceHead;

SourceHead source_head_read(Bytes source);
// One before all directives, and one after each #include. `rest` counts the directives before it. The sizes
// come from the preprocessor's `output` for the source `name`, which may be empty.
SharePoints source_head_points(const SourceHead *head, Bytes output, const char *name);
// Whether the first `count` directives look into the source's folder.
bool source_head_searches_folder(const SourceHead *head, size_t count);
// What the held preprocessor reads: the first `count` directives, the line at which it is held, and then the
// source without them. Sets `fixed` to the size up to the end of that line.
Bytes source_head_moved(const SourceHead *head, size_t count, size_t *fixed);
// The part of the preprocessor's output for that text that precedes the line. Empty if there is no such line.
Bytes source_head_output(Bytes output);
// Turns the preprocessor's `output` for that text into its output for the source. It has known the text as
// `alias` until it was held, and then as `name`. Fails if it is not as expected.
bool source_head_restore(const SourceHead *head, size_t count, const char *alias, const char *name,
                         Bytes output, Pieces *restored);
