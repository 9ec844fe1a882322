// A hash table from strings to pointers. A zeroed one is empty; keys are not copied.
#pragma once

#include "base/str.h"

typedef struct {
    const char *key;
    void *value;
    size_t hash; // spares a look at most other keys
} MapSlot;

typedef struct {
    MapSlot *slots;
    size_t count, capacity;
} Map;

void *map_get(const Map *map, const char *key);
void *map_get_bytes(const Map *map, Bytes key);
// Room for so many keys in all. A large map that grows by itself leaves its smaller tables behind.
void map_reserve(Map *map, size_t count);
void map_put(Map *map, const char *key, const void *value);
// For use as a set: true if `key` is new.
bool map_add(Map *map, const char *key);
