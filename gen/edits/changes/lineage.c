#include "edits/changes/lineage.h"

#include <ctype.h>
#include <stdlib.h>

Bytes item_with_lead(const PtxItem *item)
{
    if (!item)
        return bytes_of("");
    return (Bytes){item->lead.data, item->lead.size + item->text.size};
}

static int by_value(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

// In the manner of FNV; 0 for a blank line.
static uint64_t line_hash(Bytes line)
{
    static const uint64_t prime = 0x100000001b3;
    uint64_t hash = 0;
    for (size_t i = 0; i < line.size; i++)
        if (!isspace((unsigned char)line.data[i]))
            hash = (hash ^ (unsigned char)line.data[i]) * prime;
    return hash;
}

LineSet lines_of(Bytes text)
{
    LineSet lines = {0};
    while (text.size) {
        const uint64_t hash = line_hash(line_next(&text));
        if (hash)
            PUSH(&lines, hash);
    }
    if (lines.count)
        qsort(lines.items, lines.count, sizeof *lines.items, by_value);
    return lines;
}

// Moves `at` past `line`, if the set has it from there on.
static bool take(LineSet lines, size_t *at, uint64_t line)
{
    while (*at < lines.count && lines.items[*at] < line)
        ++*at;
    if (*at == lines.count || lines.items[*at] != line)
        return false;
    ++*at;
    return true;
}

size_t lines_distance(LineSet a, LineSet b)
{
    size_t shared = 0;
    size_t at = 0;
    EACH (line, a)
        if (take(b, &at, *line))
            shared++;
    return a.count + b.count - 2 * shared;
}

bool lines_stem_from(LineSet edit, LineSet older, LineSet newer)
{
    size_t only_older = 0;
    size_t only_newer = 0;
    size_t at_older = 0;
    size_t at_newer = 0;
    EACH (line, edit) {
        const bool is_older = take(older, &at_older, *line);
        const bool is_newer = take(newer, &at_newer, *line);
        if (is_older && !is_newer)
            only_older++;
        else if (is_newer && !is_older)
            only_newer++;
    }
    if (only_older || only_newer)
        return only_older >= only_newer;
    return older.count < newer.count;
}
