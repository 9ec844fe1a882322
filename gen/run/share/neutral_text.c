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
    do
        at = next_directive(at, end);
    while (at < end && !line_is_marker(bytes_between(at, end)));
    return at;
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
    NeutralText result = {0};
    const char *quoted = str_format("\"%s\"", name);
    const char *end = text.data + text.size;
    Bytes rest = text;
    const Bytes first = line_next(&rest);
    if (!bytes_are(line_marker_parse(first).name, quoted) || !line_is_marker(rest))
        return result;
    Buffer added = {0}; // since the last point
    const char *aliased = str_replace(str_copy(first.data, first.size), quoted, str_format("\"%s\"", alias));
    buffer_add(&added, aliased);
    PUSH(&result.pieces, bytes_of(aliased));
    for (const char *at = rest.data, *next = NULL; at < end; at = next) {
        next = next_marker(at, end);
        Bytes lines = {at, (size_t)(next - at)};
        const Bytes marker = line_next(&lines);
        const bool is_in_source = bytes_are(line_marker_parse(marker).name, quoted);
        const bool has_text = lines.data + strspn(lines.data, " \n") < next;
        if (share_point_is_due(result.points, added.size, is_in_source && has_text)) {
            share_points_add(&result.points, buffer_bytes(&added), (size_t)(at - text.data));
            added.size = 0;
        }
        if (has_text && (is_in_source || may_end_in_raw_string(lines.data, next)))
            break;
        // Under -g, one marker names the working folder.
        if (has_text || bytes_contain(marker, "//\"")) {
            PUSH(&result.pieces, bytes_between(at, next));
            buffer_add_bytes(&added, at, (size_t)(next - at));
        }
    }
    return result;
}

Pieces neutral_text_head(const NeutralText *text, const SharePoint *point)
{
    Pieces head = {.items = text->pieces.items};
    for (size_t size = 0; size < point->size; head.count++)
        size += head.items[head.count].size;
    return head;
}
