#include "model/toolchain/nvcc_syntax.h"

#include <ctype.h>

// In an options file, a quote is part of a value only if it is escaped twice.
static const char *without_grouping(const char *word)
{
    Buffer plain = {0};
    for (; *word; word++) {
        if (*word == '"')
            continue;
        if (*word == '\\' && word[1])
            buffer_add_char(&plain, *word++);
        buffer_add_char(&plain, *word);
    }
    return buffer_text(&plain);
}

// Not as a shell would: single quotes are letters, and a backslash escapes anything anywhere.
bool nvcc_split_options_file(const char *text, StrList *words)
{
    Buffer word = {0};
    for (bool quoted = false;; text++) {
        if (!*text || (!quoted && isspace((unsigned char)*text))) {
            if (word.size)
                ADD(words, without_grouping(word.data));
            word = (Buffer){0};
        } else if (*text == '"') {
            quoted = !quoted;
        } else {
            if (*text == '\\' && text[1])
                text++;
            buffer_add_char(&word, *text);
        }
        if (!*text)
            return !quoted;
    }
}

// Double quotes hold a word together, and stay in it. A backslash keeps a quote from closing, even after
// another backslash, and does nothing else.
bool nvcc_split_variable(const char *text, StrList *words)
{
    const char *start = text;
    for (bool quoted = false;; text++) {
        if (!*text || (!quoted && (*text == ' ' || *text == '\t'))) {
            if (text > start)
                ADD(words, str_copy(start, (size_t)(text - start)));
            start = text + 1;
        } else if (*text == '"') {
            quoted = !quoted || text[-1] == '\\';
        }
        if (!*text)
            return !quoted;
    }
}

StrList nvcc_value_items(const char *value)
{
    StrList items = {0};
    Buffer item = {0};
    bool quoted = false;
    for (;; value++) {
        if (!*value || (*value == ',' && !quoted)) {
            if (item.size)
                ADD(&items, item.data);
            item = (Buffer){0};
        } else if (*value == '\\' && value[1]) {
            buffer_add_char(&item, *++value);
        } else {
            if (*value == '"')
                quoted = !quoted;
            buffer_add_char(&item, *value);
        }
        if (!*value)
            return items;
    }
}

const char *nvcc_value_escape(const char *item)
{
    return str_escape(item, "\\,\"[]");
}
