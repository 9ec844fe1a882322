#include "run/share/aliases.h"

#include "base/file.h"
#include "base/path.h"
#include "run/warm/protocol.h"

#include <string.h>

#define PLAIN_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_./+-@=,~"

const char *alias_for(const char *name, size_t index)
{
    Buffer alias = {0};
    buffer_format(&alias, NAME_ALIAS_START "%zu", index);
    while (alias.size < NAME_ALIAS_SIZE)
        buffer_add_char(&alias, '_');
    return str_concat(*name == '/' ? "/" : "", buffer_text(&alias));
}

bool name_is_plain(const char *name)
{
    return !name[strspn(name, PLAIN_CHARACTERS)];
}

bool name_fits_alias(const char *name)
{
    return strlen(name) < NAME_ALIAS_SIZE;
}

bool aliases_write(const char *folder, StrList names)
{
    Buffer text = {0};
    EACH (name, names) {
        buffer_add(&text, str_or(str_after(*name, "/"), *name));
        while (text.size % NAME_ALIAS_SIZE)
            buffer_add_char(&text, '\0');
    }
    return file_write(path_join(folder, NAMES_FILE), buffer_bytes(&text));
}
