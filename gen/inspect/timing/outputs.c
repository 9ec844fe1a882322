#include "inspect/timing/outputs.h"

#include <ctype.h>

// Such a line may well be steady in the few runs of one side, and not in those of the other.
#define SHOWS_TIME                                                                                           \
    "[0-9] "                                                                                                 \
    "*(ns|us|µs|ms|s|sec|secs|seconds)([^a-zA-Z]|$)|/s([^a-zA-Z]|$)|[Ff][Ll][Oo][Pp]|[Ee]lapsed|[Tt]ime"

enum { LONGEST_LINE = 1000 };

typedef VEC(Bytes) Outputs;

static bool has_more(Outputs outputs)
{
    EACH (output, outputs)
        if (output->size)
            return true;
    return false;
}

// Takes a line off each output, and returns how many lack its most common form. If any does, `line` is one
// that is not `usual`. `lines` is room to work in.
static size_t next_line(Outputs outputs, Outputs *lines, Bytes usual, Bytes *line)
{
    size_t most = 0;
    lines->count = 0;
    EACH (output, outputs)
        PUSH(lines, line_next(output));
    *line = usual;
    for (size_t i = 0; i < lines->count && most < lines->count; i++) {
        size_t alike = 0;
        EACH (other, *lines)
            alike += bytes_equal(lines->items[i], *other);
        most = alike > most ? alike : most;
        if (bytes_equal(*line, usual))
            *line = lines->items[i];
    }
    return lines->count - most;
}

static const char *line_text(Bytes line)
{
    if (!line.size)
        return NULL;
    const size_t size = line.size - (line.data[line.size - 1] == '\n');
    bool is_binary = false;
    for (size_t i = 0; i < size; i++)
        is_binary = is_binary || (iscntrl((unsigned char)line.data[i]) && line.data[i] != '\t');
    Buffer text = {0};
    for (size_t i = 0; i < size && i < LONGEST_LINE; i++) {
        const unsigned char byte = (unsigned char)line.data[i];
        if (is_binary && !isprint(byte))
            buffer_format(&text, "\\x%02x", byte);
        else
            buffer_add_char(&text, line.data[i]);
    }
    return buffer_text(&text);
}

static bool shows_time(Bytes line)
{
    return str_matches(str_or(line_text(line), ""), SHOWS_TIME);
}

OutputComparison outputs_compare(RunPairs pairs)
{
    Outputs others = {0};
    Outputs yours = {0};
    EACH (pair, pairs) {
        PUSH(&others, pair->other.output);
        PUSH(&yours, pair->yours.output);
    }
    Outputs lines = {0};
    OutputComparison result = {0};
    for (size_t number = 1; !result.is_race && (has_more(others) || has_more(yours)); number++) {
        Bytes before = {0};
        Bytes now = {0};
        const bool is_steady_before = !next_line(others, &lines, (Bytes){"", 0}, &before);
        const size_t strays = next_line(yours, &lines, before, &now);
        const bool differs = !bytes_equal(before, now);
        const bool is_time = is_steady_before && differs && shows_time(before) && shows_time(now);
        if (!is_steady_before || (strays && is_time)) {
            result.varying++;
            continue;
        }
        result.compared++;
        if (strays || (differs && (!result.line || (result.is_time && !is_time)))) {
            result.line = number;
            result.other = line_text(before);
            result.yours = line_text(now);
            result.is_race = strays;
            result.is_time = is_time;
            result.strays = strays;
        }
    }
    return result;
}
