#include "base/template.h"

#include "base/arena.h"

#include <string.h>

#define INCLUDE_TEMPLATE(name, file)                                                                         \
    __asm__(".pushsection .rodata\n.globl template_" #name "\ntemplate_" #name ":\n"                         \
            ".incbin \"templates/" file "\"\n.byte 0\n.popsection\n");
TEMPLATES(INCLUDE_TEMPLATE)

const char *template_fill(const char *text, StrList pairs)
{
    Buffer filled = {0};
    for (const char *open = strstr(text, "{{"); open; open = strstr(text, "{{")) {
        const Bytes name = {open + 2, strcspn(open + 2, "}")};
        buffer_add_bytes(&filled, text, (size_t)(open - text));
        for (size_t i = 0; i + 1 < pairs.count; i += 2)
            if (bytes_are(name, pairs.items[i]))
                buffer_add(&filled, pairs.items[i + 1]);
        text = name.data + name.size + 2;
    }
    buffer_add(&filled, text);
    return buffer_text(&filled);
}

const char *const blank_names[BLANK_COUNT] = {"source", "source_path", "folder", "stem", "module"};

bool pattern_has_blank(const char *pattern)
{
    return strpbrk(pattern, ALL_BLANKS);
}

const char *pattern_spell(const char *pattern, const Bindings *bindings, Spelling *spell)
{
    if (!pattern_has_blank(pattern))
        return spell(pattern);
    Buffer filled = {0};
    while (*pattern) {
        const size_t plain = strcspn(pattern, ALL_BLANKS);
        if (plain)
            buffer_add(&filled, spell(str_copy(pattern, plain)));
        pattern += plain;
        if (*pattern)
            buffer_add(&filled, bindings->values[*pattern++ - 1]);
    }
    return buffer_text(&filled);
}

static bool is_blank(char c)
{
    return c > 0 && c <= BLANK_COUNT;
}

const char *pattern_fill(const char *pattern, const Bindings *bindings)
{
    if (!pattern_has_blank(pattern))
        return pattern;
    // Measured first: most of gen's memory is such paths, and a buffer would leave as much again behind.
    size_t size = 1;
    for (const char *at = pattern; *at; at++)
        size += is_blank(*at) ? strlen(bindings->values[*at - 1]) : 1;
    char *filled = arena_alloc(size);
    for (char *end = filled; *pattern; pattern++)
        if (is_blank(*pattern))
            end = stpcpy(end, bindings->values[*pattern - 1]);
        else
            *end++ = *pattern;
    return filled;
}

StrList pattern_fill_all(StrList patterns, const Bindings *bindings)
{
    StrList filled = {0};
    EACH (pattern, patterns)
        PUSH(&filled, pattern_fill(*pattern, bindings));
    return filled;
}
