#include "base/map.h"

#include "base/arena.h"

#include <string.h>
#include <sys/param.h>
#include <xxhash.h>

enum { LEAST_CAPACITY = 16 };

static MapSlot *find_slot(const Map *map, Bytes key, size_t hash)
{
    size_t i = hash & (map->capacity - 1);
    while (map->slots[i].key && (map->slots[i].hash != hash || !bytes_are(key, map->slots[i].key)))
        i = (i + 1) & (map->capacity - 1);
    return &map->slots[i];
}

static void grow(Map *map, size_t capacity)
{
    const Map old = *map;
    map->capacity = capacity;
    map->slots = arena_alloc(map->capacity * sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *find_slot(map, bytes_of(old.slots[i].key), old.slots[i].hash) = old.slots[i];
}

void map_reserve(Map *map, size_t count)
{
    size_t capacity = LEAST_CAPACITY;
    while (capacity <= 2 * count)
        capacity *= 2;
    if (capacity > map->capacity)
        grow(map, capacity);
}

void *map_get_bytes(const Map *map, Bytes key)
{
    if (!map->count)
        return NULL;
    return find_slot(map, key, XXH3_64bits(key.data, key.size))->value;
}

void *map_get(const Map *map, const char *key)
{
    return map_get_bytes(map, bytes_of(key));
}

void map_put(Map *map, const char *key, const void *value)
{
    if (2 * map->count >= map->capacity)
        grow(map, MAX(map->capacity * 4, LEAST_CAPACITY));
    const Bytes bytes = bytes_of(key);
    const size_t hash = XXH3_64bits(bytes.data, bytes.size);
    MapSlot *slot = find_slot(map, bytes, hash);
    slot->hash = hash;
    map->count += !slot->key;
    // As with strchr, the caller knows whether what it gets back may be changed.
    slot->key = key;
    memcpy(&slot->value, &value, sizeof value);
}

bool map_add(Map *map, const char *key)
{
    if (map_get(map, key))
        return false;
    map_put(map, key, key);
    return true;
}
