// Lists of strings, in the arena. A zeroed one is empty, and strings are not copied. An assigned list shares
// its items with the original: list_copy it before you add to it.
#pragma once

#include "base/str.h"
#include "base/vec.h"

typedef VEC(const char *) StrList;
// One text, in parts that lie elsewhere.
typedef VEC(Bytes) Pieces;

#define STRINGS_(...) (const char *const[]){__VA_ARGS__}, COUNT(((const char *const[]){__VA_ARGS__}))
// Both skip NULL.
#define LIST(...) list_from(STRINGS_(__VA_ARGS__))
#define ADD(list, ...) list_add_all(list, STRINGS_(__VA_ARGS__))

StrList list_from(const char *const *items, size_t count);
void list_add_all(StrList *list, const char *const *items, size_t count);
void list_extend(StrList *list, StrList more);
// Adds `option` before each of `values`.
void list_add_each(StrList *list, const char *option, StrList values);
void list_add_unique(StrList *list, const char *item);
StrList list_copy(StrList list);
// The items from `first` on, as a list of its own.
StrList list_tail(StrList list, size_t first);
// Without repeats, in the order of first appearance.
StrList list_unique(StrList list);
// The position of `item`, or the list's count.
size_t list_find(StrList list, const char *item);
bool list_has(StrList list, const char *item);
bool list_equal(StrList a, StrList b);
void list_sort(StrList *list);
bool sorted_list_has(StrList list, const char *item);
const char *list_join(StrList list, const char *separator) NEVER_NULL;
Pieces pieces_of(Bytes text);
Bytes pieces_join(Pieces pieces);
// The non-empty pieces between any of `separators`.
StrList list_split(const char *text, const char *separators);
// The candidate that `word` most likely misspells, or NULL.
const char *list_nearest(StrList candidates, const char *word);
