#include "base/str.h"

#include "base/arena.h"

#include <ctype.h>
#include <stdio.h>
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
    buffer_add(buffer, str_vformat(pattern, arguments));
    va_end(arguments);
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
    return buffer->data ? buffer->data : "";
}

Bytes buffer_bytes(const Buffer *buffer)
{
    return (Bytes){buffer_text(buffer), buffer->size};
}

Bytes bytes_of(const char *text)
{
    return (Bytes){text, strlen(text)};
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

char *str_copy(const char *text, size_t size)
{
    char *copy = arena_alloc(size + 1);
    return size ? memcpy(copy, text, size) : copy;
}

const char *str_vformat(const char *pattern, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    const size_t size = (size_t)vsnprintf(NULL, 0, pattern, again) + 1;
    va_end(again);
    char *text = arena_alloc(size);
    vsnprintf(text, size, pattern, arguments);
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
    const char *found = *from ? strstr(text, from) : NULL;
    if (!found)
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
    while (isspace((unsigned char)*text))
        text++;
    size_t size = strlen(text);
    while (size && isspace((unsigned char)text[size - 1]))
        size--;
    return str_copy(text, size);
}

const char *str_identifier(const char *text)
{
    char *copy = str_copy(text, strlen(text));
    for (char *c = copy; *c; c++)
        if (!isalnum((unsigned char)*c))
            *c = '_';
    return copy;
}

bool str_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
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
    return str_starts(text, prefix) ? text + strlen(prefix) : NULL;
}

bool str_has_control(const char *text)
{
    for (; *text; text++)
        if (iscntrl((unsigned char)*text) && *text != '\t')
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
