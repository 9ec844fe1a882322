// Every key of the description: where it may stand, and what it takes. The shape check and the schema both
// come from this one table.
#pragma once

#include "base/list.h"

typedef enum {
    IN_TOP = 1 << 0,
    IN_OPTION = 1 << 1,
    IN_VAR = 1 << 2,
    IN_TOOLS = 1 << 3,
    IN_DEFAULTS = 1 << 4,
    IN_TARGET = 1 << 5,
    IN_PUBLIC = 1 << 6,
    IN_WHEN = 1 << 7,
    IN_SOURCE = 1 << 8,
    IN_TEST = 1 << 9,
    IN_PROJECT = 1 << 10,
    IN_PACKAGE = 1 << 11,
    IN_CHECK = 1 << 12, // a var with "compiles"
    LAST_SECTION = IN_CHECK,
} Section;

#define WITH_SETTINGS (IN_DEFAULTS | IN_TARGET | IN_PUBLIC | IN_WHEN | IN_SOURCE | IN_CHECK)

typedef enum {
    SHAPE_STRING,
    SHAPE_BOOL,
    SHAPE_SWITCH, // a bool, or a variable that holds one
    SHAPE_SCALAR,
    SHAPE_STRINGS,
    SHAPE_SCALARS,
    SHAPE_CONDITION,
    SHAPE_STRING_MAP,
    SHAPE_SCALAR_MAP,
    SHAPE_MATRIX,
    SHAPE_SECTION,
    SHAPE_SWITCH_OR_SECTION,
    SHAPE_SECTION_LIST,
    SHAPE_SECTION_MAP,
    SHAPE_SOURCES,
    SHAPE_VARS,
} Shape;

typedef struct {
    const char *name;
    unsigned sections;
    Shape shape;
    const char *help;
    Section inner;       // for the shapes that hold sections
    const char *choices; // separated by spaces
    const char *types;   // the target types that take it; NULL for all
    bool required;
} Key;

extern const Key description_keys[];
extern const size_t description_key_count;

const Key *key_find(const char *name, Section section);
const char *section_name(Section section);

const char *schema_text(void);
