#include "base/deflate.h"

#include "base/arena.h"

#include <zlib.h>

Bytes text_deflate(Bytes text)
{
    uLongf size = compressBound(text.size);
    char *packed = arena_alloc(size);
    if (compress2((Bytef *)packed, &size, (const Bytef *)text.data, text.size, Z_BEST_SPEED) != Z_OK)
        return (Bytes){0};
    return (Bytes){packed, size};
}

const char *text_inflate(Bytes packed, size_t size)
{
    // No text shrinks more than this, so a damaged size takes no memory.
    enum { BEST_RATIO = 1032 };
    if (size / BEST_RATIO > packed.size)
        return NULL;
    char *text = arena_alloc(size + 1);
    uLongf room = size;
    return uncompress((Bytef *)text, &room, (const Bytef *)packed.data, packed.size) == Z_OK ? text : NULL;
}
