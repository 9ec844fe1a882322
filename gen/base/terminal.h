// What standard output can show.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// $COLUMNS, or else the terminal's width; 0 if there is neither.
size_t terminal_width(void);
// On a terminal, unless $NO_COLOR is set or $TERM is "dumb".
bool terminal_has_colour(void);
// The columns that UTF-8 text takes, at one for each character.
size_t text_columns(const char *text);
// At most `width` columns of it; a cut is marked with "…".
const char *text_cut(const char *text, size_t width);
