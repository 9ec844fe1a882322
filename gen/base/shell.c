#include "base/shell.h"

#include <ctype.h>
#include <string.h>

bool shell_is_plain(const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
    return *word && !word[strspn(word, plain)];
}

const char *shell_quote(const char *word)
{
    if (shell_is_plain(word))
        return word;
    return str_format("'%s'", str_replace(word, "'", "'\\''"));
}

const char *shell_join(StrList words)
{
    StrList quoted = {0};
    EACH (word, words)
        PUSH(&quoted, shell_quote(*word));
    return list_join(quoted, " ");
}

// Returns what follows the name, or NULL if this takes a shell.
static const char *add_variable(Buffer *word, const char *name, const Map *variables)
{
    size_t size = 0;
    while (isalnum((unsigned char)name[size]) || name[size] == '_')
        size++;
    const char *value = map_get_bytes(variables, (Bytes){name, size});
    if (!value)
        return NULL;
    buffer_add(word, value);
    return name + size;
}

// Returns what follows the word, or NULL.
static const char *read_word(const char *at, const Map *variables, Buffer *word)
{
    char quote = '\0';
    while (at && *at && (quote || !isspace((unsigned char)*at))) {
        const char c = *at++;
        const bool literal = quote == '\'';
        const bool expands = variables && !literal;
        const bool escapes = c == '\\' && !literal && *at && (!quote || strchr("$`\"\\", *at));
        const bool takes_shell = c == '`' || (!quote && strchr("|&;<>()*?", c));
        if (c == quote)
            quote = '\0';
        else if (!quote && (c == '\'' || c == '"'))
            quote = c;
        else if (escapes)
            buffer_add_char(word, *at++);
        else if (expands && c == '$')
            at = add_variable(word, at, variables);
        else if (expands && takes_shell)
            return NULL;
        else
            buffer_add_char(word, c);
    }
    if (quote)
        return NULL;
    return at;
}

bool shell_split(const char *line, const Map *variables, StrList *words)
{
    while (*(line += strspn(line, " \t\r\n\v\f"))) {
        Buffer word = {0};
        line = read_word(line, variables, &word);
        if (!line)
            return false;
        PUSH(words, buffer_text(&word));
    }
    return true;
}
