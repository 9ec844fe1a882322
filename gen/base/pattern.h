// Strings with blanks, so that one command serves many sources.
// A blank is a control character, which users' text never holds.
#pragma once

#include "base/list.h"

typedef enum { BLANK_SOURCE, BLANK_SOURCE_PATH, BLANK_FOLDER, BLANK_STEM, BLANK_MODULE, BLANK_COUNT } Blank;

#define SOURCE_BLANK "\001"
#define SOURCE_PATH_BLANK "\002"
#define FOLDER_BLANK "\003"
#define STEM_BLANK "\004"
#define MODULE_BLANK "\005"
#define ALL_BLANKS SOURCE_BLANK SOURCE_PATH_BLANK FOLDER_BLANK STEM_BLANK MODULE_BLANK

typedef struct {
    const char *values[BLANK_COUNT];
} Bindings;

extern const char *const blank_names[BLANK_COUNT];

typedef const char *Spelling(const char *text);

bool pattern_has_blank(const char *pattern);
// Fills the blanks from `bindings`, and passes the text between them through `spell`, unless that is NULL.
const char *pattern_spell(const char *pattern, const Bindings *bindings, Spelling *spell) NEVER_NULL;
const char *pattern_fill(const char *pattern, const Bindings *bindings) NEVER_NULL;
StrList pattern_fill_all(StrList patterns, const Bindings *bindings);
