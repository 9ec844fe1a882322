// Memory that lives as long as the process, so that nothing is freed piece by piece.
#pragma once

#include <stddef.h>

// Returns zeroed memory. Running out of it ends the process with a message.
void *arena_alloc(size_t size) __attribute__((returns_nonnull));
// The added bytes are not zeroed.
void *arena_grow(void *old, size_t old_size, size_t new_size) __attribute__((returns_nonnull));
void arena_reset(void);

#define NEW(Type) ((Type *)arena_alloc(sizeof(Type)))
