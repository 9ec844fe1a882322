#include "run/share/host_text.h"

#include "formats/ptx/module_id.h"
#include "formats/system_headers.h"
#include "run/share/supported.h"

#include <ctype.h>
#include <string.h>

#define NAMESPACE_MACRO ALIAS_MARK "_namespace"
#define DIAGNOSTIC "#pragma GCC diagnostic "
#define IGNORED DIAGNOSTIC "ignored \"-W"

// What is open at some line.
typedef struct {
    long braces, conditions, pragmas;
    long dead_from; // the depth of conditions at an "#if 0", plus one; or 0
    char last_sign;
} Nesting;

static bool starts_with_any(Bytes line, const char *const *starts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (bytes_start(line, starts[i]))
            return true;
    return false;
}

// Fails at a directive whose effect is not known to outlast a precompiled header, or to end before it.
static bool follow_directive(Nesting *nesting, Bytes line)
{
    static const char *const opening[] = {"#pragma GCC visibility push", "#pragma GCC push_options",
                                          "#pragma pack ( push", "#pragma pack(push"};
    static const char *const closing[] = {"#pragma GCC visibility pop", "#pragma GCC pop_options",
                                          "#pragma pack ( pop", "#pragma pack(pop"};
    static const char *const harmless[] = {
        DIAGNOSTIC "push",      DIAGNOSTIC "pop",    IGNORED,
        "#pragma GCC unroll",   "#pragma GCC ivdep", "#pragma unroll",
        "#pragma omp parallel", "#pragma omp simd",  "#pragma omp for",
        "#define __",           "#undef __",         "#include \"crt/host_runtime.h\""};
    if (bytes_start(line, "#if")) {
        nesting->conditions++;
        if (!nesting->dead_from && bytes_are(line_trim(line), "#if 0"))
            nesting->dead_from = nesting->conditions;
    } else if (bytes_start(line, "#endif")) {
        if (nesting->dead_from == nesting->conditions--)
            nesting->dead_from = 0;
    } else if (nesting->dead_from) {
        return !bytes_start(line, "#el");
    } else if (starts_with_any(line, opening, COUNT(opening))) {
        nesting->pragmas++;
    } else if (starts_with_any(line, closing, COUNT(closing))) {
        nesting->pragmas--;
    } else {
        return starts_with_any(line, harmless, COUNT(harmless));
    }
    return true;
}

// A wrong count does no harm: a header that ends within a declaration does not compile.
static void follow_code(Nesting *nesting, Bytes line)
{
    const char *end = line.data + line.size;
    char quote = 0;
    for (const char *at = line.data; (at += strcspn(at, "{}\"'\\\n")) < end; at++) {
        const char c = *at;
        if (quote && c == '\\' && at + 1 < end)
            at++;
        else if (c == quote)
            quote = 0;
        else if (!quote && (c == '"' || c == '\''))
            quote = c;
        else if (!quote)
            nesting->braces += (c == '{') - (c == '}');
        if (at + 1 == end)
            break;
    }
    const Bytes text = line_trim(line);
    if (text.size)
        nesting->last_sign = text.data[text.size - 1];
}

static bool is_between_declarations(const Nesting *nesting)
{
    return !nesting->braces && !nesting->conditions && !nesting->pragmas &&
           (nesting->last_sign == ';' || nesting->last_sign == '}');
}

static bool is_name_char(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

// Where the text first holds the id other than as a namespace's name, or else its end.
static const char *first_other_use(Bytes text, const char *module)
{
    const char *end = text.data + text.size;
    const size_t before = strlen(UNNAMED_NAMESPACE);
    const size_t size = strlen(module);
    for (const char *at = text.data; (at = memmem(at, (size_t)(end - at), module, size)); at += size)
        if ((size_t)(at - text.data) <= before || !str_starts(at - before, UNNAMED_NAMESPACE) ||
            is_name_char(*(at - before - 1)) || is_name_char(at[size]))
            return at;
    return end;
}

// The diagnostic pragmas in `text` that still hold at its end. Fails at a pop too many, which undoes them
// all.
static bool pragmas_in_force(Bytes text, StrList *pragmas)
{
    const char *end = text.data + text.size;
    Nesting nesting = {0};
    for (const char *at = text.data; at < end && (at = next_directive(at, end)) < end;) {
        if (at[1] == ' ')
            continue;
        Bytes rest = {at, (size_t)(end - at)};
        const Bytes line = line_trim(line_next(&rest));
        (void)follow_directive(&nesting, line);
        if (nesting.dead_from || !bytes_start(line, DIAGNOSTIC))
            continue;
        if (!bytes_start(line, DIAGNOSTIC "pop")) {
            ADD(pragmas, str_copy(line.data, line.size));
            continue;
        }
        while (pragmas->count && !str_starts(LAST(*pragmas), DIAGNOSTIC "push"))
            pragmas->count--;
        if (!pragmas->count)
            return false;
        pragmas->count--;
    }
    return true;
}

// Into a buffer that is used again, since fresh memory for the whole text costs more than all else here.
static void spell_neutrally(Bytes text, const char *module, Buffer *neutral)
{
    Pieces pieces = {0};
    pieces_add_replaced(&pieces, text, module, NEUTRAL_MODULE_ID);
    neutral->size = 0;
    EACH (piece, pieces)
        buffer_add_bytes(neutral, piece->data, piece->size);
}

HostText host_text_make(Bytes text, const char *module)
{
    HostText result = {text, .module = module};
    StrList pragmas = {0};
    if (strlen(module) != strlen(NEUTRAL_MODULE_ID) || !pragmas_in_force(text, &pragmas))
        return result;
    Bytes rest = text;
    // The first line names the source, for declarations that are cudafe++'s own.
    const Bytes source = line_marker_parse(line_next(&rest)).name;
    if (source.size)
        result.source = str_copy(source.data + 1, source.size - 2);
    result.start = rest.data;
    const char *limit = first_other_use(text, module);
    Nesting nesting = {0};
    const char *last_point = rest.data;
    Buffer neutral = {0};
    while (rest.size && rest.data <= limit) {
        const Bytes line = line_next(&rest);
        if (*line.data != '#') {
            if (!nesting.dead_from)
                follow_code(&nesting, line);
        } else if (line_is_marker(line)) {
            const Bytes name = line_marker_parse(line).name;
            const bool is_in_source = bytes_equal(name, source);
            if (name.size && is_between_declarations(&nesting) &&
                share_point_is_due(result.points, (size_t)(line.data - last_point), is_in_source)) {
                spell_neutrally(bytes_between(last_point, line.data), module, &neutral);
                share_points_add(&result.points, buffer_bytes(&neutral), (size_t)(line.data - text.data));
                last_point = line.data;
            }
            if (is_in_source)
                break;
        } else if (!follow_directive(&nesting, line)) {
            break;
        }
    }
    return result;
}

Pieces host_text_header(const HostText *text, const SharePoint *point)
{
    Buffer header = {0};
    buffer_format(
        &header,
        "#if __GNUC__ < %d || __GNUC__ > %d\n#error sharing has not been compared for this GCC\n#endif\n",
        OLDEST_GCC, NEWEST_GCC);
    buffer_add(&header, "#define " NAMESPACE_MACRO " " UNNAMED_NAMESPACE NEUTRAL_MODULE_ID "\n");
    buffer_add(&header, "# 1 \"" ALIAS_MARK "_source.cu\"\n");
    Pieces pieces = pieces_of(buffer_bytes(&header));
    pieces_add_replaced(&pieces, (Bytes){text->start, point->size}, text->module, NEUTRAL_MODULE_ID);
    return pieces;
}

// GCC files a name by its hash, so it finds the header's namespace neither by the neutral name, which has
// been overwritten, nor by the new one. A macro leads to it without a search.
Bytes host_text_rest(const HostText *text, const SharePoint *point)
{
    StrList pragmas = {0};
    (void)pragmas_in_force((Bytes){text->original.data, point->rest}, &pragmas);
    Buffer rest = {0};
    buffer_format(&rest, "#define " UNNAMED_NAMESPACE "%s " NAMESPACE_MACRO "\n%s\n", text->module,
                  list_join(pragmas, "\n"));
    buffer_add_bytes(&rest, text->original.data + point->rest, text->original.size - point->rest);
    return buffer_bytes(&rest);
}

// Only cudafe++'s own, which precede the first header: a pragma and a flag do not agree on groups such as
// -Wall.
StrList host_text_flags(const HostText *text)
{
    Bytes rest = text->original;
    line_next(&rest);
    const char *first_header = rest.data;
    while (rest.size && !line_marker_parse(line_next(&rest)).name.size)
        first_header = rest.data;
    StrList pragmas = {0};
    StrList flags = {0};
    (void)pragmas_in_force((Bytes){text->original.data, (size_t)(first_header - text->original.data)},
                           &pragmas);
    EACH (pragma, pragmas) {
        const char *warning = str_after(*pragma, IGNORED);
        if (!warning)
            break;
        ADD(&flags, str_format("-Wno-%.*s", (int)strcspn(warning, "\""), warning));
    }
    return flags;
}
