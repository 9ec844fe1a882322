#include "base/list.h"

#include "base/arena.h"
#include "base/map.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void *vec_make_room(void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    const size_t old_size = *capacity * item_size;
    *capacity = MAX(*capacity * 2, 2);
    return arena_grow(items, old_size, *capacity * item_size);
}

StrList list_from(const char *const *items, size_t count)
{
    StrList list = {0};
    list_add_all(&list, items, count);
    return list;
}

void list_add_all(StrList *list, const char *const *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (items[i])
            PUSH(list, items[i]);
}

void list_extend(StrList *list, StrList more)
{
    list_add_all(list, more.items, more.count);
}

void list_add_each(StrList *list, const char *option, StrList values)
{
    EACH (value, values)
        ADD(list, option, *value);
}

void list_add_unique(StrList *list, const char *item)
{
    if (!list_has(*list, item))
        ADD(list, item);
}

StrList list_copy(StrList list)
{
    return list_from(list.items, list.count);
}

StrList list_tail(StrList list, size_t first)
{
    if (first < list.count)
        return list_from(list.items + first, list.count - first);
    return (StrList){0};
}

StrList list_unique(StrList list)
{
    StrList unique = {0};
    Map seen = {0};
    EACH (item, list)
        if (map_add(&seen, *item))
            PUSH(&unique, *item);
    return unique;
}

size_t list_find(StrList list, const char *item)
{
    size_t i = 0;
    while (i < list.count && !str_equal(list.items[i], item))
        i++;
    return i;
}

bool list_has(StrList list, const char *item)
{
    return list_find(list, item) < list.count;
}

bool list_equal(StrList a, StrList b)
{
    for (size_t i = 0; i < a.count && i < b.count; i++)
        if (!str_equal(a.items[i], b.items[i]))
            return false;
    return a.count == b.count;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void list_sort(StrList *list)
{
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, compare_strings);
}

bool sorted_list_has(StrList list, const char *item)
{
    return list.count && bsearch(&item, list.items, list.count, sizeof *list.items, compare_strings);
}

Pieces pieces_of(Bytes text)
{
    Pieces pieces = {0};
    PUSH(&pieces, text);
    return pieces;
}

Bytes pieces_join(Pieces pieces)
{
    Buffer joined = {0};
    EACH (piece, pieces)
        buffer_add_bytes(&joined, piece->data, piece->size);
    return buffer_bytes(&joined);
}

const char *list_join(StrList list, const char *separator)
{
    Buffer joined = {0};
    EACH (item, list) {
        if (item != list.items)
            buffer_add(&joined, separator);
        buffer_add(&joined, *item);
    }
    return buffer_text(&joined);
}

StrList list_split(const char *text, const char *separators)
{
    StrList pieces = {0};
    while (*(text += strspn(text, separators))) {
        const size_t size = strcspn(text, separators);
        PUSH(&pieces, str_copy(text, size));
        text += size;
    }
    return pieces;
}

static size_t edit_distance(const char *a, const char *b)
{
    const size_t size = strlen(b);
    size_t *row = arena_alloc((size + 1) * sizeof *row);
    for (size_t j = 0; j <= size; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= size; j++) {
            const size_t replaced =
                diagonal + (tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[size];
}

const char *list_nearest(StrList candidates, const char *word)
{
    enum { LONGEST_WORD = 200 };
    const size_t size = strlen(word);
    if (size > LONGEST_WORD)
        return NULL;
    const char *nearest = NULL;
    size_t limit = size / 2 + 1;
    EACH (candidate, candidates) {
        const size_t distance = edit_distance(*candidate, word);
        if (distance < limit) {
            limit = distance;
            nearest = *candidate;
        }
    }
    return nearest;
}
