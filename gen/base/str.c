#include "base/str.h"

#include "base/arena.h"

#include <ctype.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void buffer_add_bytes(Buffer *buffer, const char *data, size_t size)
{
    if (buffer->size + size >= buffer->capacity) {
        const size_t capacity = 2 * buffer->capacity + size + 16;
        buffer->data = arena_grow(buffer->data, buffer->capacity, capacity);
        buffer->capacity = capacity;
    }
    if (size)
        memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void buffer_add(Buffer *buffer, const char *text)
{
    buffer_add_bytes(buffer, text, strlen(text));
}

void buffer_add_char(Buffer *buffer, char c)
{
    buffer_add_bytes(buffer, &c, 1);
}

void buffer_format(Buffer *buffer, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *formatted = NULL;
    if (vasprintf(&formatted, pattern, arguments) < 0)
        arena_out_of_memory();
    va_end(arguments);
    buffer_add(buffer, formatted);
    free(formatted);
}

void buffer_add_escaped(Buffer *buffer, const char *text, const char *special, char escape)
{
    while (true) {
        const size_t plain = strcspn(text, special);
        buffer_add_bytes(buffer, text, plain);
        text += plain;
        if (!*text)
            return;
        buffer_add_char(buffer, escape);
        buffer_add_char(buffer, *text++);
    }
}

const char *buffer_text(const Buffer *buffer)
{
    return str_or(buffer->data, "");
}

Bytes buffer_bytes(const Buffer *buffer)
{
    return (Bytes){buffer_text(buffer), buffer->size};
}

Bytes bytes_of(const char *text)
{
    return (Bytes){text, strlen(text)};
}

Bytes bytes_between(const char *start, const char *end)
{
    return (Bytes){start, (size_t)(end - start)};
}

bool bytes_equal(Bytes a, Bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

bool bytes_are(Bytes bytes, const char *text)
{
    return bytes_equal(bytes, bytes_of(text));
}

bool bytes_start(Bytes bytes, const char *prefix)
{
    const size_t size = strlen(prefix);
    return bytes.size >= size && memcmp(bytes.data, prefix, size) == 0;
}

bool bytes_contain(Bytes bytes, const char *text)
{
    return bytes.size && memmem(bytes.data, bytes.size, text, strlen(text));
}

Bytes bytes_without_byte_order_mark(Bytes text)
{
    static const char mark[] = "\xEF\xBB\xBF";
    if (!bytes_start(text, mark))
        return text;
    return (Bytes){text.data + strlen(mark), text.size - strlen(mark)};
}

Bytes line_next(Bytes *rest)
{
    const char *end = memchr(rest->data, '\n', rest->size);
    Bytes line = *rest;
    if (end)
        line.size = (size_t)(end - rest->data) + 1;
    *rest = (Bytes){rest->data + line.size, rest->size - line.size};
    return line;
}

Bytes line_trim(Bytes line)
{
    while (line.size && isspace((unsigned char)*line.data))
        line = (Bytes){line.data + 1, line.size - 1};
    while (line.size && isspace((unsigned char)line.data[line.size - 1]))
        line.size--;
    return line;
}

char *str_copy(const char *text, size_t size)
{
    char *copy = arena_alloc(size + 1);
    if (size)
        memcpy(copy, text, size);
    return copy;
}

char *str_duplicate(const char *text)
{
    return str_copy(text, strlen(text));
}

const char *str_vformat(const char *pattern, va_list arguments)
{
    char *formatted = NULL;
    const int size = vasprintf(&formatted, pattern, arguments);
    if (size < 0)
        arena_out_of_memory();
    const char *text = str_copy(formatted, (size_t)size);
    free(formatted);
    return text;
}

const char *str_format(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    const char *text = str_vformat(pattern, arguments);
    va_end(arguments);
    return text;
}

const char *str_concat(const char *a, const char *b)
{
    char *text = arena_alloc(strlen(a) + strlen(b) + 1);
    stpcpy(stpcpy(text, a), b);
    return text;
}

const char *str_replace(const char *text, const char *from, const char *to)
{
    const char *found = strstr(text, from);
    if (!found || !*from)
        return text;
    Buffer result = {0};
    for (; found; found = strstr(text, from)) {
        buffer_add_bytes(&result, text, (size_t)(found - text));
        buffer_add(&result, to);
        text = found + strlen(from);
    }
    buffer_add(&result, text);
    return buffer_text(&result);
}

const char *str_trim(const char *text)
{
    const Bytes trimmed = line_trim(bytes_of(text));
    return str_copy(trimmed.data, trimmed.size);
}

const char *str_escape(const char *text, const char *special)
{
    Buffer escaped = {0};
    buffer_add_escaped(&escaped, text, special, '\\');
    return buffer_text(&escaped);
}

const char *str_identifier(const char *text)
{
    char *copy = str_duplicate(text);
    for (char *c = copy; *c; c++)
        if (!isalnum((unsigned char)*c))
            *c = '_';
    return copy;
}

const char *str_or(const char *text, const char *fallback)
{
    if (text)
        return text;
    return fallback;
}

bool str_equal(const char *a, const char *b)
{
    if (a && b)
        return strcmp(a, b) == 0;
    return a == b;
}

bool str_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool str_ends(const char *text, const char *suffix)
{
    const size_t size = strlen(text);
    const size_t suffix_size = strlen(suffix);
    return size >= suffix_size && strcmp(text + size - suffix_size, suffix) == 0;
}

const char *str_after(const char *text, const char *prefix)
{
    if (!str_starts(text, prefix))
        return NULL;
    return text + strlen(prefix);
}

bool str_has_control(const char *text)
{
    for (; *text; text++)
        if (((unsigned char)*text < ' ' && *text != '\t') || *text == '\x7f')
            return true;
    return false;
}

bool str_among(const char *word, const char *words)
{
    while (*words) {
        const size_t size = strcspn(words, " ");
        if (bytes_are((Bytes){words, size}, word))
            return true;
        words += size + (words[size] == ' ');
    }
    return false;
}

bool str_matches(const char *text, const char *expression)
{
    regex_t compiled;
    regcomp(&compiled, expression, REG_EXTENDED | REG_NEWLINE | REG_NOSUB);
    const bool matches = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return matches;
}
