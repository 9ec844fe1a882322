#include "inspect/report/sass.h"

#include "base/map.h"

#include <stdlib.h>
#include <string.h>

#define LABEL ".L_x_"
#define HELPER "$__internal_"
#define PTX_LINE "//## File \".nv_debug_ptx_txt"
#define INDENT "    "
#define DIGITS "0123456789"

typedef struct {
    const char *text;
    unsigned long address;
    bool is_label;
    size_t ptx_line;
} SassLine;

typedef VEC(SassLine) SassLines;

// Each name that is `prefix` and a number becomes what `names` has for it, or else the bare prefix.
static const char *with_names(const char *text, const char *prefix, const Map *names)
{
    Buffer result = {0};
    for (const char *at = strstr(text, prefix); at; at = strstr(text, prefix)) {
        const size_t size = strlen(prefix) + strspn(at + strlen(prefix), DIGITS);
        buffer_add_bytes(&result, text, (size_t)(at - text));
        buffer_add(&result, str_or(map_get_bytes(names, (Bytes){at, size}), prefix));
        text = at + size;
    }
    buffer_add(&result, text);
    return buffer_text(&result);
}

static StrList with_labels(StrList lines, const Map *names)
{
    StrList result = {0};
    EACH (line, lines)
        ADD(&result, with_names(*line, LABEL, names));
    return result;
}

// NULL for any other line than a numbered label's.
static const char *label_of(const char *line)
{
    return str_starts(line, LABEL) ? str_copy(line, strcspn(line, ":")) : NULL;
}

static SassLines read_section(const char *listing, const char *symbol)
{
    SassLines lines = {0};
    const char *start = strstr(listing, str_format("\n.text.%s:\n", symbol));
    Bytes rest = bytes_of(str_or(start, ""));
    size_t ptx_line = 0;
    while (rest.size && !bytes_start(rest, "//---")) {
        const Bytes line = line_trim(line_next(&rest));
        const char *text = with_names(str_copy(line.data, line.size), HELPER, &(Map){0});
        const char *instruction = str_starts(text, "/*") ? strstr(text, "*/") : NULL;
        if (instruction) {
            const char *words = list_join(list_split(instruction + 2, " \t;"), " ");
            PUSH(&lines, {words, strtoul(text + 2, NULL, 16), false, ptx_line});
        } else if (str_starts(text, PTX_LINE)) {
            ptx_line = strtoul(strrchr(text, ' '), NULL, 10);
        } else if (str_ends(text, ":") && !str_starts(text, ".text.")) {
            PUSH(&lines, {text, 0, true, 0});
        }
    }
    return lines;
}

// ptxas ends a function with a jump to itself, and fills it up with NOPs.
static void drop_padding(SassLines *lines)
{
    while (lines->count && (LAST(*lines).is_label || str_equal(LAST(*lines).text, "NOP")))
        lines->count--;
    const char *label = lines->count > 1 ? label_of(lines->items[lines->count - 2].text) : NULL;
    if (label && str_equal(LAST(*lines).text, str_format("BRA `(%s)", label)))
        lines->count -= 2;
}

// A call's return address and an indirect jump's own are plain numbers.
static const char *without_addresses(SassLines lines, const SassLine *line)
{
    enum { INSTRUCTION_SIZE = 16 };
    if (strstr(line->text, "BRX"))
        return str_replace(line->text, str_format(" -0x%lx", line->address + INSTRUCTION_SIZE), "");
    if (!strstr(line->text, "MOV"))
        return line->text;
    for (const SassLine *later = line; later <= &LAST(lines) && !later->is_label; later++) {
        if (!strstr(later->text, "CALL"))
            continue;
        const char *address = str_format(" 0x%lx", later->address + INSTRUCTION_SIZE);
        if (str_ends(line->text, address))
            return str_replace(line->text, address, " <return address>");
        break;
    }
    return line->text;
}

SassListing sass_read(const char *listing, const char *symbol)
{
    SassListing read = {0};
    SassLines lines = read_section(listing, symbol);
    drop_padding(&lines);
    StrList texts = {0};
    Map names = {0};
    EACH (line, lines) {
        if (label_of(line->text))
            map_put(&names, label_of(line->text), str_format(LABEL "%zu", names.count));
        ADD(&texts, line->is_label ? line->text : str_concat(INDENT, without_addresses(lines, line)));
        PUSH(&read.places, {line->address, line->ptx_line});
    }
    read.lines = with_labels(texts, &names);
    return read;
}

StrList sass_without_labels(StrList lines)
{
    return with_labels(lines, &(Map){0});
}

StrList sass_relabel(StrList lines, StrList old, const char *alignment)
{
    size_t unused = 0;
    EACH (line, old)
        if (label_of(*line))
            unused++;
    Map names = {0};
    size_t old_position = 0;
    EACH (line, lines) {
        for (; *alignment == '-'; alignment++)
            old_position++;
        const char *counterpart = NULL;
        if (*alignment == '=' && old_position < old.count)
            counterpart = label_of(old.items[old_position++]);
        if (*alignment)
            alignment++;
        if (label_of(*line))
            map_put(&names, label_of(*line), counterpart ? counterpart : str_format(LABEL "%zu", unused++));
    }
    return with_labels(lines, &names);
}
