#include "run/share/points.h"

#include "base/hash.h"

#include <string.h>

static SharePoint last_point(SharePoints points)
{
    return points.count ? LAST(points) : (SharePoint){.hash = ""};
}

bool share_point_is_due(SharePoints points, size_t distance, bool is_likely)
{
    enum { STEPS_TO_DOUBLE = 48 };
    const size_t last = last_point(points).size;
    return last + distance >= LEAST_SHARED_SIZE && distance &&
           (is_likely || distance >= last / STEPS_TO_DOUBLE);
}

void share_points_add(SharePoints *points, Bytes added, size_t rest)
{
    const SharePoint last = last_point(*points);
    PUSH(points, {hash_list(LIST(last.hash, hash_bytes(added))), last.size + added.size, rest});
}

void pieces_add_replaced(Pieces *pieces, Bytes text, const char *from, const char *to)
{
    const size_t size = strlen(from);
    const char *at = text.data;
    const char *end = text.data + text.size;
    for (const char *found = NULL; (found = memmem(at, (size_t)(end - at), from, size)); at = found + size) {
        PUSH(pieces, bytes_between(at, found));
        PUSH(pieces, bytes_of(to));
    }
    PUSH(pieces, bytes_between(at, end));
}
