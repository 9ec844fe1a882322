#include "base/vec.h"

#include "base/arena.h"

void *vec_make_room(void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    const size_t old_size = *capacity * item_size;
    *capacity = *capacity ? *capacity * 2 : 2;
    return arena_grow(items, old_size, *capacity * item_size);
}
