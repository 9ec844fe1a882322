#include "base/diag.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_QUOTED_LINE = 240, MOST_LISTED_CANDIDATES = 12 };

static struct {
    const char *message;
    Place place;
    StrList hints;
} recorded;

#define FORMATTED(name, pattern)                                                                             \
    va_list arguments;                                                                                       \
    va_start(arguments, pattern);                                                                            \
    const char *name = str_vformat(pattern, arguments);                                                      \
    va_end(arguments)

static bool record(const char *message)
{
    memset(&recorded, 0, sizeof recorded);
    recorded.message = message;
    return false;
}

bool fail(const char *pattern, ...)
{
    FORMATTED(message, pattern);
    return record(message);
}

bool fail_system(const char *pattern, ...)
{
    const char *cause = strerror(errno);
    FORMATTED(message, pattern);
    return fail("%s: %s", message, cause);
}

bool fail_quietly(void)
{
    return record(NULL);
}

bool fail_place(Place place)
{
    if (!recorded.place.file)
        recorded.place = place;
    return false;
}

bool hint(const char *pattern, ...)
{
    FORMATTED(message, pattern);
    PUSH(&recorded.hints, message);
    return false;
}

bool hint_nearest(StrList candidates, const char *word)
{
    const char *nearest = list_nearest(candidates, word);
    if (nearest)
        return hint("did you mean \"%s\"?", nearest);
    if (candidates.count && candidates.count <= MOST_LISTED_CANDIDATES)
        return hint("known here: %s", list_join(candidates, ", "));
    return false;
}

typedef struct {
    size_t line, column, line_start;
} Position;

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static Position position_of(Place place)
{
    Position at = {1, 1, 0};
    for (size_t i = 0; i < place.offset && i < place.text.size; i++) {
        if (place.text.data[i] == '\n')
            at = (Position){at.line + 1, 1, i + 1};
        else
            at.column += !continues_character(place.text.data[i]);
    }
    return at;
}

const char *place_text(Place place)
{
    const Position at = position_of(place);
    return str_format("%s:%zu:%zu", place.file, at.line, at.column);
}

static void quote_line(Buffer *out, Place place)
{
    const Position at = position_of(place);
    const char *line = place.text.data + at.line_start;
    const size_t size = strcspn(line, "\r\n");
    if (size == 0 || size > LONGEST_QUOTED_LINE)
        return;
    buffer_format(out, "%5zu | %.*s\n      | ", at.line, (int)size, line);
    for (size_t i = 0; i < size && at.line_start + i < place.offset; i++)
        if (!continues_character(line[i]))
            buffer_add_char(out, line[i] == '\t' ? '\t' : ' ');
    buffer_add(out, "^\n");
}

const char *error_text(void)
{
    Buffer out = {0};
    const char *where = "cuninja";
    if (recorded.place.file)
        where = place_text(recorded.place);
    if (recorded.message)
        buffer_format(&out, "%s: error: %s\n", where, recorded.message);
    if (recorded.message && recorded.place.text.size)
        quote_line(&out, recorded.place);
    EACH (message, recorded.hints)
        buffer_format(&out, "hint: %s\n", *message);
    return buffer_text(&out);
}

void error_print(void)
{
    fputs(error_text(), stderr);
}

void note(const char *pattern, ...)
{
    FORMATTED(message, pattern);
    fprintf(stderr, "cuninja: note: %s\n", message);
}

void warn(const char *pattern, ...)
{
    FORMATTED(message, pattern);
    fprintf(stderr, "cuninja: warning: %s\n", message);
}
