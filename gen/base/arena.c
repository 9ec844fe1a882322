#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

// Larger requests get a block of their own. Under AddressSanitizer all do, so that it sees every overrun.
#ifdef CUNINJA_SANITIZE
enum { OWN_BLOCK_SIZE = 1 };
#else
enum { OWN_BLOCK_SIZE = 16 * 1024 };
#endif
enum { SHARED_BLOCK_SIZE = 256 * 1024 };

typedef struct Block {
    LIST_ENTRY(Block) link;
    alignas(max_align_t) char bytes[];
} Block;

typedef struct Arena {
    struct Arena *outer;
    LIST_HEAD(, Block) blocks;
    char *shared;
    size_t shared_left;
} Arena;

static Arena lasting;
static Arena *arena = &lasting;

void arena_out_of_memory(void)
{
    fputs("cuninja: error: out of memory\n", stderr);
    _exit(1);
}

static char *adopt(Block *block)
{
    if (!block)
        arena_out_of_memory();
    LIST_INSERT_HEAD(&arena->blocks, block, link);
    return block->bytes;
}

void *arena_alloc(size_t size)
{
    if (size >= OWN_BLOCK_SIZE)
        return adopt(calloc(1, sizeof(Block) + size));
    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (size >= arena->shared_left) {
        arena->shared_left = arena->outer ? OWN_BLOCK_SIZE : SHARED_BLOCK_SIZE;
        arena->shared = adopt(malloc(sizeof(Block) + arena->shared_left));
    }
    arena->shared += size;
    arena->shared_left -= size;
    // Cleared piece by piece, since most marks use little of their block.
    return memset(arena->shared - size, 0, size);
}

void *arena_grow(void *old, size_t old_size, size_t new_size)
{
    if (old_size >= OWN_BLOCK_SIZE) {
        Block *block = (Block *)(void *)((char *)old - offsetof(Block, bytes));
        LIST_REMOVE(block, link);
        return adopt(realloc(block, sizeof(Block) + new_size));
    }
    void *grown = arena_alloc(new_size);
    return old_size ? memcpy(grown, old, old_size) : grown;
}

static void free_blocks(Arena *released)
{
    for (Block *block = LIST_FIRST(&released->blocks), *next = NULL; block; block = next) {
        next = LIST_NEXT(block, link);
        free(block);
    }
    *released = (Arena){0};
}

void arena_reset(void)
{
    free_blocks(&lasting);
}

ArenaMark *arena_mark(void)
{
    Arena *inner = calloc(1, sizeof *inner);
    if (!inner)
        arena_out_of_memory();
    inner->outer = arena;
    arena = inner;
    return inner;
}

void arena_keep(const ArenaMark *mark)
{
    arena = mark->outer;
}

void arena_release(ArenaMark *mark)
{
    arena_keep(mark);
    free_blocks(mark);
    free(mark);
}
