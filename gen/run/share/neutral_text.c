#include "run/share/neutral_text.h"

#include "formats/system_headers.h"

#include <ctype.h>
#include <string.h>

static const char *find(const char *from, const char *end, const char *part)
{
    return memmem(from, (size_t)(end - from), part, strlen(part));
}

// The start of the next marker after the line at `at`, or `end`.
static const char *next_marker(const char *at, const char *end)
{
    for (at++; (at = memchr(at, '#', (size_t)(end - at))); at++)
        if (at[-1] == '\n' && line_is_marker((Bytes){at, (size_t)(end - at)}))
            return at;
    return end;
}

// Then what looks like the next marker may be part of a string.
static bool may_end_in_raw_string(const char *at, const char *end)
{
    enum { LONGEST_DELIMITER = 16 };
    for (; (at = memchr(at, '"', (size_t)(end - at))); at++) {
        if (at[-1] != 'R')
            continue;
        const size_t size = strcspn(at + 1, " ()\\\n");
        const bool ends_name = (isalnum((unsigned char)at[-2]) || at[-2] == '_') && !strchr("8uUL", at[-2]);
        if (!ends_name && size <= LONGEST_DELIMITER && at[1 + size] == '(' &&
            !find(at + 1 + size, end, str_format(")%.*s\"", (int)size, at + 1)))
            return true;
    }
    return false;
}

NeutralText neutral_text_make(Bytes text, const char *name, const char *alias)
{
    NeutralText result = {.original = text};
    const char *quoted = str_format("\"%s\"", name);
    const char *end = text.data + text.size;
    Bytes rest = text;
    const Bytes first = line_next(&rest);
    if (!bytes_are(line_marker_parse(first).name, quoted) || !line_is_marker(rest))
        return result;
    buffer_add_replaced(&result.neutral, first, quoted, str_format("\"%s\"", alias));
    for (const char *at = rest.data, *next = NULL; at < end; at = next) {
        next = next_marker(at, end);
        Bytes lines = {at, (size_t)(next - at)};
        const Bytes marker = line_next(&lines);
        const bool is_in_source = bytes_are(line_marker_parse(marker).name, quoted);
        const bool has_text = lines.data + strspn(lines.data, " \n") < next;
        share_points_add(&result.points, buffer_bytes(&result.neutral), (size_t)(at - text.data),
                         is_in_source && has_text);
        if (has_text && (is_in_source || may_end_in_raw_string(lines.data, next)))
            break;
        // Under -g, one marker names the working folder.
        if (has_text || bytes_contain(marker, "//\""))
            buffer_add_bytes(&result.neutral, at, (size_t)(next - at));
    }
    return result;
}

Bytes neutral_text_join(NeutralText *text, const SharePoint *point)
{
    text->neutral.size = point->size;
    buffer_add_bytes(&text->neutral, text->original.data + point->rest, text->original.size - point->rest);
    return buffer_bytes(&text->neutral);
}
