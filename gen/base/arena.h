// Memory that lives as long as the process, so that nothing is freed piece by piece.
#pragma once

#include <stddef.h>

// Returns zeroed memory. Running out of it ends the process with a message.
void *arena_alloc(size_t size) __attribute__((returns_nonnull));
// The added bytes are not zeroed.
void *arena_grow(void *old, size_t old_size, size_t new_size) __attribute__((returns_nonnull));
_Noreturn void arena_out_of_memory(void);
void arena_reset(void);
// What is allocated between these two lasts only until the next begin: for text that is made piece by piece
// and then copied. Nothing older may grow in between.
void arena_scratch_begin(void);
void arena_scratch_end(void);

#define NEW(Type) ((Type *)arena_alloc(sizeof(Type)))
