// Memory that lives as long as the process, so that nothing is freed piece by piece.
#pragma once

#include <stddef.h>

// Returns zeroed memory. Running out of it ends the process with a message.
void *arena_alloc(size_t size) __attribute__((returns_nonnull));
// The added bytes are not zeroed.
void *arena_grow(void *old, size_t old_size, size_t new_size) __attribute__((returns_nonnull));
_Noreturn void arena_out_of_memory(void);
void arena_reset(void);

// A stretch of work whose memory is given back. Marks nest, and the innermost is released first.
typedef struct Arena ArenaMark;

// What is allocated from here on, a recorded error too, lasts until arena_release. No older list, buffer or
// map may grow before arena_keep.
ArenaMark *arena_mark(void) __attribute__((returns_nonnull));
// What is allocated from here on outlasts the release: this is where results are copied out.
void arena_keep(const ArenaMark *mark);
void arena_release(ArenaMark *mark);

#define NEW(Type) ((Type *)arena_alloc(sizeof(Type)))
