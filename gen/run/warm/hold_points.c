#include "run/warm/hold_points.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/map.h"
#include "formats/system_headers.h"
#include "rules/fresh/disk.h"

#include <stdlib.h>
#include <string.h>

static const char *unescaped(const char *from, const char *to)
{
    Buffer name = {0};
    for (; from < to; from++) {
        if (*from == '\\' && from + 1 < to)
            from++;
        buffer_add_char(&name, *from);
    }
    return buffer_text(&name);
}

// `line` is `# LINE "FILE" FLAGS`. The flag 1 enters a file and 2 returns to one; the source starts with
// neither.
static bool read_marker(Bytes line, Point *point)
{
    const char *open = memchr(line.data, '"', line.size);
    if (!open || !line_is_marker(line))
        return false;
    const char *close = memrchr(line.data, '"', line.size);
    const Bytes flags = {close + 1, (size_t)(line.data + line.size - close - 1)};
    point->line = strtoul(line.data + 2, NULL, 10);
    const bool may_start_source = point->line == 1 && !flags.size;
    if (!may_start_source && !bytes_start(flags, " 1") && !bytes_start(flags, " 2"))
        return false;
    point->file = unescaped(open + 1, close);
    return point->line && *point->file != '<' && !str_ends(point->file, "/") &&
           !path_is_installed(point->file);
}

Points points_find(Bytes text)
{
    Points points = {0};
    Point last = {.hash = ""};
    const char *end = text.data + text.size;
    for (const char *at = text.data; at < end && (at = next_directive(at, end)) < end;) {
        const char *line_end = memchr(at, '\n', (size_t)(end - at));
        Point point = {0};
        if (!line_end || !read_marker((Bytes){at, (size_t)(line_end - at)}, &point))
            continue;
        point.offset = (size_t)(line_end + 1 - text.data);
        const Bytes since_last = {text.data + last.offset, point.offset - last.offset};
        point.hash = hash_list(LIST(last.hash, hash_bytes(since_last)));
        PUSH(&points, point);
        last = point;
    }
    return points;
}

const char *points_first_changed(Points points, const Layout *layout, StrList changed)
{
    Map asked = {0};
    EACH (point, points)
        if (map_add(&asked, point->file) && list_has(changed, layout_file(layout, point->file)))
            return point->file;
    return NULL;
}

Points points_in_file(Points points, const char *file)
{
    Points own = {0};
    Bytes text;
    if (!file || !file_read(file, &text))
        return own;
    Bytes rest = text;
    size_t line = 1;
    EACH (point, points) {
        if (!str_equal(point->file, file))
            continue;
        // The file is included again, or renumbers its lines.
        if (point->line < line)
            break;
        for (; line < point->line && rest.size; line++)
            line_next(&rest);
        Point next = *point;
        next.fixed = text.size - rest.size;
        next.hash = hash_list(LIST(point->hash, hash_bytes((Bytes){text.data, next.fixed})));
        PUSH(&own, next);
    }
    return own;
}

const Point *points_choose(Points points, StrList earlier_hashes, const char *file)
{
    Map earlier = {0};
    EACH (hash, earlier_hashes)
        map_add(&earlier, *hash);
    for (size_t i = points.count; i-- > 0;)
        if (map_get(&earlier, points.items[i].hash))
            return &points.items[i];
    for (size_t i = points.count; i-- > 0;)
        if (str_equal(points.items[i].file, file))
            return &points.items[i];
    return NULL;
}

StrList points_hashes(Points points)
{
    StrList hashes = {0};
    EACH (point, points)
        ADD(&hashes, point->hash);
    return hashes;
}
