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

// Takes a line off each output. False if they do not agree on it; `line` is then one that is not `usual`.
static bool next_line(Outputs outputs, Bytes usual, Bytes *line)
{
    bool agree = true;
    *line = line_next(outputs.items);
    for (size_t i = 1; i < outputs.count; i++) {
        const Bytes own = line_next(&outputs.items[i]);
        if (bytes_equal(own, *line))
            continue;
        agree = false;
        if (bytes_equal(*line, usual))
            *line = own;
    }
    return agree;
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
    OutputComparison result = {0};
    for (size_t number = 1; !result.is_race && (has_more(others) || has_more(yours)); number++) {
        Bytes before = {0};
        Bytes now = {0};
        const bool is_steady_before = next_line(others, (Bytes){"", 0}, &before);
        const bool is_steady_now = next_line(yours, before, &now);
        if (!is_steady_before || (!is_steady_now && shows_time(before) && shows_time(now))) {
            result.varying++;
            continue;
        }
        result.compared++;
        if (!is_steady_now || (!result.line && !bytes_equal(before, now))) {
            result.line = number;
            result.other = line_text(before);
            result.yours = line_text(now);
            result.is_race = !is_steady_now;
        }
    }
    return result;
}
