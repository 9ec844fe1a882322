// Growing arrays in the arena. A zeroed one is empty. PUSH may move the items, so keep no pointer to one
// across it.
#pragma once

#include <stddef.h>

#define VEC(Type)                                                                                            \
    struct {                                                                                                 \
        Type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

#define PUSH(vec, ...)                                                                                       \
    do {                                                                                                     \
        __typeof__(*(vec)->items) pushed_ = __VA_ARGS__;                                                     \
        (vec)->items = vec_make_room((vec)->items, (vec)->count, &(vec)->capacity, sizeof pushed_);          \
        (vec)->items[(vec)->count++] = pushed_;                                                              \
    } while (0)

// `item` points at each element in turn. `vec` is read again at every turn, so it must not be a call.
#define EACH(item, vec)                                                                                      \
    for (__typeof__(*(vec).items) *item = (&(vec))->items; item && item < (vec).items + (vec).count; item++)

#define LAST(vec) ((vec).items[(vec).count - 1])
#define COUNT(array) (sizeof(array) / sizeof *(array))

void *vec_make_room(void *items, size_t count, size_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));
