#include "formats/binary/demangle.h"

#include "base/arena.h"
#include "base/terminal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// From the C++ runtime library.
char *cxa_demangle(const char *name, char *buffer, size_t *size, int *status) __asm__("__cxa_demangle");

// Relocatable code names a static function "__nv_static_<length>_<module id>_<name>".
static const char *without_module(const char *symbol)
{
    const char *length = str_after(symbol, "__nv_static_");
    if (!length)
        return symbol;
    char *rest = NULL;
    const size_t size = strtoul(length, &rest, 10) + 2;
    return size < strlen(rest) ? rest + size : symbol;
}

const char *demangle(const char *symbol)
{
    symbol = without_module(symbol);
    if (!str_starts(symbol, "_Z"))
        return symbol;
    char *name = cxa_demangle(symbol, NULL, NULL, NULL);
    if (!name)
        return symbol;
    const char *readable = str_duplicate(name);
    free(name);
    return readable;
}

static bool is_word_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '#' || (unsigned char)c >= 0x80;
}

static const char *without_parameters(const char *name)
{
    if (!str_ends(name, ")"))
        return name;
    size_t depth = 0;
    for (size_t i = strlen(name) - 1; i > 0; i--) {
        if (name[i] == ')')
            depth++;
        if (name[i] == '(' && --depth == 0)
            return str_copy(name, i);
    }
    return name;
}

static const char *without_namespaces(const char *name)
{
    Buffer kept = {0};
    for (const char *c = str_replace(name, "(anonymous namespace)::", ""); *c;) {
        size_t size = 0;
        while (is_word_byte(c[size]))
            size++;
        if (size && str_starts(c + size, "::")) {
            c += size + 2;
            continue;
        }
        size = size ? size : 1;
        buffer_add_bytes(&kept, c, size);
        c += size;
    }
    return str_replace(buffer_text(&kept), " >", ">");
}

// With "<…>" for the template arguments that lie more than `levels` deep.
static const char *to_depth(const char *name, size_t levels)
{
    Buffer kept = {0};
    size_t depth = 0;
    for (const char *c = name; *c; c++) {
        if (*c == '>' && depth)
            depth--;
        if (depth <= levels)
            buffer_add_char(&kept, *c);
        if (*c == '<' && depth++ == levels)
            buffer_add(&kept, "…");
    }
    return buffer_text(&kept);
}

static const char *without_void(const char *name)
{
    return str_or(str_after(name, "void "), name);
}

static const char *shorten(const char *name, size_t width)
{
    const char *qualified = without_parameters(without_void(name));
    const char *bare = without_namespaces(qualified);
    const StrList forms =
        LIST(name, without_void(name), qualified, bare, to_depth(bare, 3), to_depth(bare, 2));
    EACH (form, forms)
        if (text_columns(*form) <= width)
            return *form;
    return text_cut(to_depth(bare, 1), width);
}

// Where the word starts in which `name` first differs from `other`.
static size_t first_difference(const char *name, const char *other)
{
    size_t at = 0;
    while (name[at] && name[at] == other[at])
        at++;
    while (at && is_word_byte(name[at]) && is_word_byte(name[at - 1]))
        at--;
    return at;
}

// As "reduce…float…128…": the function, and the words at which the name parts from its rivals.
static const char *by_differences(const char *name, StrList rivals, size_t width)
{
    bool *parts_here = arena_alloc(strlen(name) + 1);
    EACH (rival, rivals)
        parts_here[first_difference(name, *rival)] = true;
    Buffer words = {0};
    for (size_t at = 0; name[at]; at++) {
        if (!parts_here[at])
            continue;
        buffer_add(&words, "…");
        size_t end = at;
        while (name[end] && !is_word_byte(name[end]))
            end++;
        while (is_word_byte(name[end]))
            end++;
        buffer_add_bytes(&words, name + at, end - at);
    }
    const char *bare = without_namespaces(without_parameters(without_void(name)));
    const char *function = str_copy(bare, strcspn(bare, "<"));
    const size_t needed = text_columns(buffer_text(&words));
    const size_t room = needed < width - width / 3 ? width - needed : width / 3;
    const char *text = str_concat(text_cut(function, room), buffer_text(&words));
    return text_cut(str_replace(text, "……", "…"), width);
}

// The other names that have the same form as the one at `position`.
static StrList rivals_of(StrList names, StrList forms, size_t position)
{
    StrList rivals = {0};
    for (size_t i = 0; i < names.count; i++)
        if (i != position && str_equal(forms.items[i], forms.items[position]))
            ADD(&rivals, names.items[i]);
    return rivals;
}

// Each of these makes another form for a name whose form so far is also that of its `rivals`.
typedef const char *Retry(const char *name, const char *form, StrList rivals, size_t width);

static const char *with_parameters(const char *name, const char *form, StrList rivals, size_t width)
{
    (void)rivals;
    const char *longer = without_namespaces(without_void(name));
    return text_columns(longer) <= width ? longer : form;
}

static const char *with_differences(const char *name, const char *form, StrList rivals, size_t width)
{
    return text_columns(name) <= width ? form : by_differences(name, rivals, width);
}

static const char *with_number(const char *name, const char *form, StrList rivals, size_t width)
{
    size_t rank = 1;
    EACH (rival, rivals)
        if (strcmp(*rival, name) < 0)
            rank++;
    const char *number = str_format(" #%zu", rank);
    return strlen(number) < width ? str_concat(text_cut(form, width - strlen(number)), number) : form;
}

StrList short_names(StrList demangled, size_t width)
{
    if (!width)
        return demangled;
    const StrList names = list_unique(demangled);
    StrList forms = list_copy(names);
    EACH (form, forms)
        *form = shorten(*form, width);
    Retry *const retries[] = {with_parameters, with_differences, with_number};
    for (size_t turn = 0; turn < COUNT(retries); turn++) {
        const StrList earlier = list_copy(forms);
        for (size_t i = 0; i < names.count; i++) {
            const StrList rivals = rivals_of(names, earlier, i);
            if (rivals.count)
                forms.items[i] = retries[turn](names.items[i], earlier.items[i], rivals, width);
        }
    }
    StrList result = {0};
    EACH (name, demangled)
        ADD(&result, forms.items[list_find(names, *name)]);
    return result;
}
