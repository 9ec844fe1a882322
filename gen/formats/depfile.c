#include "formats/depfile.h"

#include <string.h>

// Takes a run of backslashes off `at`, and returns whether it escapes the character after it.
static bool take_backslashes(const char **at, Buffer *path)
{
    size_t count = strspn(*at, "\\");
    *at += count;
    const char next = **at;
    bool escapes = false;
    if (next == ' ' || next == '\t') {
        // Before a blank, backslashes are doubled and an odd one escapes it.
        escapes = count % 2 == 1;
        count /= 2;
    } else if (count && (next == '#' || next == '\n')) {
        escapes = true;
        count--;
    }
    for (; count > 0; count--)
        buffer_add_char(path, '\\');
    return escapes;
}

static StrList prerequisites(const char *text)
{
    StrList paths = {0};
    Buffer path = {0};
    for (const char *at = text;; at++) {
        const bool escaped = take_backslashes(&at, &path);
        const bool is_blank = *at == ' ' || *at == '\t';
        const bool ends_path = !*at || *at == '\n' || (is_blank && !escaped);
        if (!ends_path) {
            buffer_add_char(&path, *at);
            if (at[0] == '$' && at[1] == '$')
                at++;
            continue;
        }
        ADD(&paths, path.data);
        path = (Buffer){0};
        if (!*at || (*at == '\n' && !escaped))
            return paths;
    }
}

Depfile depfile_parse(const char *text)
{
    // The target may hold a colon too.
    const char *colon = strchr(text, ':');
    while (colon && !strchr(" \t\n", colon[1]))
        colon = strchr(colon + 1, ':');
    if (!colon)
        return (Depfile){0};
    return (Depfile){str_copy(text, (size_t)(colon - text)), prerequisites(colon + 1)};
}

StrList depfile_empty_rules(const char *text)
{
    StrList targets = {0};
    const StrList lines = list_split(text, "\n");
    EACH (line, lines)
        if (str_ends(*line, ":"))
            ADD(&targets, str_copy(*line, strlen(*line) - 1));
    return targets;
}

const char *depfile_text(Depfile depfile, size_t first_with_rule)
{
    StrList words = {0};
    EACH (path, depfile.paths)
        ADD(&words, depfile_word(*path));
    Buffer text = {0};
    buffer_format(&text, "%s: %s\n", depfile.target, list_join(words, " \\\n    "));
    for (size_t i = first_with_rule; i < words.count; i++)
        buffer_format(&text, "\n%s:\n", words.items[i]);
    return buffer_text(&text);
}

const char *depfile_word(const char *path)
{
    return str_escape(str_replace(path, "$", "$$"), " #");
}
