#include "formats/ptx/kernel_name.h"

#include "formats/binary/demangle.h"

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

// "gemm<64>" for gemm<64, int>, whose other arguments the source may never spell.
static bool has_first_arguments(const char *qualified, const char *wanted)
{
    if (!str_ends(wanted, ">"))
        return false;
    const char *start = str_replace(str_copy(wanted, strlen(wanted) - 1), " ", "");
    return strstr(str_concat("::", str_replace(qualified, " ", "")), str_format("::%s,", start));
}

NameMatch name_match(const char *symbol, const char *wanted)
{
    const char *readable = demangle(symbol);
    if (str_equal(symbol, wanted) || str_equal(readable, wanted))
        return MATCH_EXACT;
    if (ends_in_name(qualified_name(symbol, false), wanted) ||
        ends_in_name(qualified_name(symbol, true), wanted))
        return MATCH_PLAIN;
    const char *packed = str_replace(wanted, " ", "");
    if (strstr(readable, wanted) || (*packed && strstr(str_replace(readable, " ", ""), packed)))
        return MATCH_PART;
    return has_first_arguments(qualified_name(symbol, true), wanted) ? MATCH_PART : MATCH_NONE;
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

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

// What follows the next `word` from `at` on, or NULL.
static const char *after_word(const char *source, const char *at, const char *word)
{
    for (; *word && (at = strstr(at, word)); at++)
        if ((at == source || !is_in_word(at[-1])) && !is_in_word(at[strlen(word)]))
            return at + strlen(word);
    return NULL;
}

// A call or a declaration comes to a ";" first, or leaves the brackets that it stands in.
static bool starts_with_parameters_and_body(const char *text)
{
    text += strspn(text, " \t\r\n");
    if (*text != '(')
        return false;
    int depth = 0;
    for (; *text && *text != ';' && depth >= 0; text++) {
        if (*text == '{' && !depth)
            return true;
        if (*text == '(')
            depth++;
        if (*text == ')')
            depth--;
    }
    return false;
}

bool text_defines(const char *source, const char *symbol)
{
    const StrList scopes = list_split(qualified_name(symbol, false), ":");
    EACH (scope, scopes)
        if (!after_word(source, source, *scope))
            return false;
    const char *name = plain_name(symbol);
    for (const char *rest = source; (rest = after_word(source, rest, name));)
        if (starts_with_parameters_and_body(rest))
            return true;
    return false;
}

const char *key_symbol(const char *key)
{
    const char *space = strchr(key, ' ');
    return space ? space + 1 : key;
}

// Only a template's name tells the return type.
bool is_template_kernel(const char *symbol)
{
    return str_starts(demangle(symbol), "void ");
}
