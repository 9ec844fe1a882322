// The library that holds a compiler. It lives in another program, so it uses nothing of base/, and for its
// own files it calls only functions that hooks.c leaves alone.
#pragma once

#include "run/warm/protocol.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/types.h>

typedef enum {
    ROLE_NONE,
    ROLE_READER, // cicc or cudafe++, held in a read of the preprocessed file
    ROLE_WRITER, // cc1plus, held in a write of it
} Role;

typedef struct {
    Role role;
    const char *socket, *token, *lease, *owner, *terminal, *text, *keyed, *edited, *alias, *crowded;
    int64_t idle, start;
    size_t offset, fixed;
    int report;
    bool is_shared; // its forks work on other sources
    bool wants_huge_pages;
    bool is_past_point;
    bool is_refused;
} Hold;

typedef struct {
    char *data;
    size_t size;
} Text;

typedef struct {
    char *from, *to;
    const char *name; // a file, "[heap]" or the like, or empty
} Mapping;

// hold.c
extern Hold hold;
void report(const char *text);
// Before the holding point: the tool goes on, but leaves no server.
void refuse(const char *subject, const char *reason);
_Noreturn void give_up(int status, const char *subject, const char *reason);
void *resized(void *old, size_t size) __attribute__((returns_nonnull));
// The caller frees `text->data`.
bool read_whole(int descriptor, Text *text);
bool write_whole(int descriptor, Text text);
// Calls `visit` for each open descriptor above the standard three.
bool each_descriptor(void (*visit)(int descriptor));
bool is_needed_by_forks(int descriptor);
// Returns in the tool's own process, and again in each fork that is to do its work.
void reach_point(void);

// server.c. Returns false in the caller once the server listens, or has failed; and true in each of its
// forks.
bool server_split(void);

// seen.c: what the tool found on disk before the holding point.
void seen_add(const char *path);
// Gives up unless all is as it was.
void seen_check(void);
// Some versions of the tools make paths absolute.
bool is_same_file(const char *path, const char *other);

// reader.c
FILE *reader_open(void);
// The tool is about to read a file that differs from source to source, so it is held here at the latest.
void reader_hold_now(void);

// mappings.c
void each_private_mapping(void (*visit)(Mapping mapping));

// huge_pages.c
void huge_pages_advise(char *address, size_t size);
// Until this, the others do nothing.
void huge_pages_measure_heap(void);
void huge_pages_copy_heap(void);
// For the server: takes those that a fork has just left, for the next one.
void huge_pages_keep(void);
bool huge_pages_are_kept(void);
void huge_pages_drop(void);

// page_pool.c, for the server.
void page_pool_open(void);
// When this can be read, and at least now and then, call page_pool_tend. It may be negative.
int page_pool_descriptor(void);
void page_pool_tend(void);
pid_t page_pool_fork(void);
// After a fork's end.
void page_pool_take_back(void);

// aliases.c
void aliases_find(void);
void aliases_resolve(void);

// image.c: a precompiled header.
void image_expect(const char *path, const char *patch, const char *offsets);
void image_mapped(char *address, size_t size, int descriptor, off_t offset);

// writer.c
FILE *writer_open(void);
void writer_opened(const char *path, int descriptor);
void writer_adjust_status(int descriptor, struct stat *status);
// Returns false for another file than the edited one.
bool writer_read(int descriptor, char *buffer, size_t size, ssize_t *result);
