#include "ptx/kernel_name.h"

#include "binary/demangle.h"

#include <ctype.h>
#include <string.h>

// From "void ns::a<64>(float*)": "ns::a<64>", or "ns::a".
static const char *qualified_name(const char *symbol, bool with_arguments)
{
    Buffer name = {0};
    size_t depth = 0;
    for (const char *c = str_replace(demangle(symbol), "(anonymous namespace)::", ""); *c; c++) {
        if (*c == '(' && !depth)
            break;
        if (*c == '<')
            depth++;
        if (*c == ' ' && !depth)
            name = (Buffer){0};
        else if (with_arguments || !depth)
            buffer_add_char(&name, *c);
        if (*c == '>' && depth)
            depth--;
    }
    return buffer_text(&name);
}

const char *plain_name(const char *symbol)
{
    const char *name = qualified_name(symbol, false);
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

static bool ends_in_name(const char *qualified, const char *wanted)
{
    return str_ends(str_concat("::", str_replace(qualified, " ", "")),
                    str_concat("::", str_replace(wanted, " ", "")));
}

NameMatch name_match(const char *symbol, const char *wanted)
{
    const char *readable = demangle(symbol);
    if (str_equal(symbol, wanted) || str_equal(readable, wanted))
        return MATCH_EXACT;
    if (ends_in_name(qualified_name(symbol, false), wanted) ||
        ends_in_name(qualified_name(symbol, true), wanted))
        return MATCH_PLAIN;
    return strstr(readable, wanted) ? MATCH_PART : MATCH_NONE;
}

NameMatch names_match(StrList symbols, const char *wanted)
{
    NameMatch best = MATCH_NONE;
    EACH (symbol, symbols) {
        const NameMatch match = name_match(*symbol, wanted);
        if (match > best)
            best = match;
    }
    return best;
}

static bool chooses_only(const char *name, const char *symbol, StrList others)
{
    const NameMatch own = name_match(symbol, name);
    EACH (other, others)
        if (!str_equal(*other, symbol) && name_match(*other, name) >= own)
            return false;
    return *name && own >= MATCH_PLAIN;
}

const char *distinct_name(const char *symbol, StrList others)
{
    const StrList names = LIST(plain_name(symbol), qualified_name(symbol, true));
    EACH (name, names)
        if (strlen(*name) < strlen(symbol) && chooses_only(*name, symbol, others))
            return *name;
    return symbol;
}

bool text_defines(const char *source, const char *name)
{
    if (!*name)
        return false;
    for (const char *at = strstr(source, name); at; at = strstr(at + 1, name)) {
        const char *rest = at + strlen(name);
        const bool starts_word = at == source || (!isalnum((unsigned char)at[-1]) && at[-1] != '_');
        if (starts_word && rest[strspn(rest, " \t\r\n")] == '(')
            return true;
    }
    return false;
}

const char *key_symbol(const char *key)
{
    const char *space = strchr(key, ' ');
    return space ? space + 1 : key;
}
