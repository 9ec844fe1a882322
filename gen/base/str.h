// Strings in the arena. None is changed once it is made, so a result may be its argument, or part of it.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))
#define NEVER_NULL __attribute__((returns_nonnull))

// Bytes that may hold a NUL.
typedef struct {
    const char *data;
    size_t size;
} Bytes;

// Text under construction. A zeroed one is empty.
typedef struct {
    char *data;
    size_t size, capacity;
} Buffer;

void buffer_add_bytes(Buffer *buffer, const char *data, size_t size);
void buffer_add(Buffer *buffer, const char *text);
void buffer_add_char(Buffer *buffer, char c);
void buffer_format(Buffer *buffer, const char *pattern, ...) PRINTF_LIKE(2);
// Adds `text` with `escape` before each of its characters that is in `special`.
void buffer_add_escaped(Buffer *buffer, const char *text, const char *special, char escape);
const char *buffer_text(const Buffer *buffer) NEVER_NULL;
Bytes buffer_bytes(const Buffer *buffer);

Bytes bytes_of(const char *text);
Bytes bytes_between(const char *start, const char *end);
bool bytes_equal(Bytes a, Bytes b);
bool bytes_are(Bytes bytes, const char *text);
bool bytes_start(Bytes bytes, const char *prefix);
bool bytes_contain(Bytes bytes, const char *text);
Bytes bytes_without_byte_order_mark(Bytes text);
// Takes a line off `rest`, with its line break.
Bytes line_next(Bytes *rest);
Bytes line_trim(Bytes line);

char *str_copy(const char *text, size_t size) NEVER_NULL;
char *str_duplicate(const char *text) NEVER_NULL;
const char *str_format(const char *pattern, ...) PRINTF_LIKE(1) NEVER_NULL;
const char *str_vformat(const char *pattern, va_list arguments)
    __attribute__((format(printf, 1, 0))) NEVER_NULL;
const char *str_concat(const char *a, const char *b) NEVER_NULL;
const char *str_replace(const char *text, const char *from, const char *to) NEVER_NULL;
const char *str_trim(const char *text) NEVER_NULL;
// `text` with a backslash before each of its characters that is in `special`.
const char *str_escape(const char *text, const char *special) NEVER_NULL;
// `text` with every byte that a C identifier cannot hold turned into '_'.
const char *str_identifier(const char *text) NEVER_NULL;
// `text`, or `fallback` if that is NULL.
const char *str_or(const char *text, const char *fallback);
// NULL equals NULL alone.
bool str_equal(const char *a, const char *b);
bool str_starts(const char *text, const char *prefix);
bool str_ends(const char *text, const char *suffix);
// What follows `prefix`, or NULL if `text` does not start with it.
const char *str_after(const char *text, const char *prefix);
// Whether `text` holds a control character other than a tab.
bool str_has_control(const char *text);
// Whether `word` is one of the space-separated `words`.
bool str_among(const char *word, const char *words);

// Whether some line of `text` matches the extended regular expression.
bool str_matches(const char *text, const char *expression);
