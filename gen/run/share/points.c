#include "run/share/points.h"

#include "base/hash.h"

#include <string.h>

bool share_points_add(SharePoints *points, Bytes added, size_t rest, bool is_likely)
{
    enum { STEPS_TO_DOUBLE = 48 };
    SharePoint last = {.hash = ""};
    if (points->count)
        last = LAST(*points);
    const size_t size = last.size + added.size;
    if (size < LEAST_SHARED_SIZE || !added.size || (!is_likely && added.size < last.size / STEPS_TO_DOUBLE))
        return false;
    PUSH(points, {hash_list(LIST(last.hash, hash_bytes(added))), size, rest});
    return true;
}

void buffer_add_replaced(Buffer *buffer, Bytes text, const char *from, const char *to)
{
    const size_t size = strlen(from);
    const char *at = text.data;
    const char *end = text.data + text.size;
    for (const char *found = NULL; (found = memmem(at, (size_t)(end - at), from, size)); at = found + size) {
        buffer_add_bytes(buffer, at, (size_t)(found - at));
        buffer_add(buffer, to);
    }
    buffer_add_bytes(buffer, at, (size_t)(end - at));
}
