#include "formats/ptx/token.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

static bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '%' || c == '.';
}

static Bytes take(Bytes *rest, size_t size)
{
    const Bytes taken = {rest->data, size};
    *rest = (Bytes){rest->data + size, rest->size - size};
    return taken;
}

static size_t size_through(Bytes text, size_t start, const char *end)
{
    const char *found = memmem(text.data + start, text.size - start, end, strlen(end));
    return found ? (size_t)(found - text.data) + strlen(end) : text.size;
}

Bytes token_next_any(Bytes *rest)
{
    while (rest->size && isspace((unsigned char)*rest->data))
        take(rest, 1);
    size_t size = 0;
    while (size < rest->size && is_word_char(rest->data[size]))
        size++;
    if (size || !rest->size)
        return take(rest, size);
    if (*rest->data == '/' && bytes_start(*rest, "//"))
        return line_trim(line_next(rest));
    if (*rest->data == '/' && bytes_start(*rest, "/*"))
        return take(rest, size_through(*rest, 2, "*/"));
    if (*rest->data == '"')
        return take(rest, size_through(*rest, 1, "\""));
    return take(rest, 1);
}

bool token_is_comment(Bytes token)
{
    return token.size > 1 && *token.data == '/';
}

Bytes token_next(Bytes *rest)
{
    Bytes token = token_next_any(rest);
    while (token_is_comment(token))
        token = token_next_any(rest);
    return token;
}

bool token_is_name(Bytes token)
{
    return token.size && (isalpha((unsigned char)*token.data) || *token.data == '_' || *token.data == '$');
}

bool token_is_identifier(Bytes token)
{
    return token_is_name(token) || (token.size > 1 && *token.data == '%');
}

StrList token_words(Bytes token)
{
    return list_split(str_copy(token.data, token.size), ".");
}

const char *comment_words(Bytes comment)
{
    return list_join(list_split(str_copy(comment.data, comment.size), " \t\n"), "");
}

bool tokens_equal(Bytes a, Bytes b)
{
    if (bytes_equal(a, b))
        return true;
    while (a.size || b.size) {
        const Bytes left = token_next_any(&a);
        const Bytes right = token_next_any(&b);
        if (bytes_equal(left, right))
            continue;
        if (!token_is_comment(left) || !str_equal(comment_words(left), comment_words(right)))
            return false;
    }
    return true;
}

bool line_is_debug(Bytes line)
{
    const Bytes first = token_next_any(&line);
    if (bytes_are(first, ".loc"))
        return !memchr(line.data, ';', line.size);
    return (bytes_start(first, "$L__tmp") || bytes_start(first, "$L__func_")) &&
           bytes_are(line_trim(line), ":");
}

void add_without_debug_lines(Buffer *out, Bytes text)
{
    while (text.size) {
        const Bytes line = line_next(&text);
        if (!line_is_debug(line))
            buffer_add_bytes(out, line.data, line.size);
    }
}

static bool is_ascii(char c)
{
    return (unsigned char)c <= SCHAR_MAX;
}

const char *with_ascii_comments(const char *text)
{
    const char *first = text;
    while (*first && is_ascii(*first))
        first++;
    if (!*first)
        return text;
    Bytes rest = bytes_of(text);
    char *plain = str_copy(text, rest.size);
    for (Bytes token = token_next_any(&rest); token.size; token = token_next_any(&rest))
        for (size_t i = 0; i < token.size && token_is_comment(token); i++)
            if (!is_ascii(token.data[i]))
                plain[(size_t)(token.data - text) + i] = '?';
    return plain;
}

const char *text_from_any_editor(const char *text)
{
    return str_replace(bytes_without_byte_order_mark(bytes_of(text)).data, "\r", "");
}
