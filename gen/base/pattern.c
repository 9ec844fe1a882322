#include "base/pattern.h"

#include <string.h>

const char *const blank_names[BLANK_COUNT] = {"source", "source_path", "folder", "stem", "module"};

bool pattern_has_blank(const char *pattern)
{
    return strpbrk(pattern, ALL_BLANKS);
}

const char *pattern_spell(const char *pattern, const Bindings *bindings, Spelling *spell)
{
    if (!pattern_has_blank(pattern))
        return spell ? spell(pattern) : pattern;
    Buffer filled = {0};
    while (*pattern) {
        const size_t plain = strcspn(pattern, ALL_BLANKS);
        if (plain && spell)
            buffer_add(&filled, spell(str_copy(pattern, plain)));
        else
            buffer_add_bytes(&filled, pattern, plain);
        pattern += plain;
        if (*pattern)
            buffer_add(&filled, bindings->values[*pattern++ - 1]);
    }
    return buffer_text(&filled);
}

const char *pattern_fill(const char *pattern, const Bindings *bindings)
{
    return pattern_spell(pattern, bindings, NULL);
}

StrList pattern_fill_all(StrList patterns, const Bindings *bindings)
{
    StrList filled = {0};
    EACH (pattern, patterns)
        PUSH(&filled, pattern_fill(*pattern, bindings));
    return filled;
}
