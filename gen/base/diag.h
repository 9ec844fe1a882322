// Errors and notes. A function that fails records why and returns false; a command prints it at the end.
#pragma once

#include "base/list.h"

typedef struct {
    const char *file;
    Bytes text;
    size_t offset;
} Place;

bool fail(const char *pattern, ...) PRINTF_LIKE(1);
// Adds the text of errno.
bool fail_system(const char *pattern, ...) PRINTF_LIKE(1);
// For a failure that a tool has already explained.
bool fail_quietly(void);

// These add to the recorded error, and return false as well.
bool fail_place(Place place);
bool hint(const char *pattern, ...) PRINTF_LIKE(1);
// "did you mean", or else the list of `candidates` if it is short.
bool hint_nearest(StrList candidates, const char *word);

// "file:line:column"
const char *place_text(Place place);
// The recorded error, as users see it.
const char *error_text(void);
void error_print(void);

void note(const char *pattern, ...) PRINTF_LIKE(1);
void warn(const char *pattern, ...) PRINTF_LIKE(1);
