#include "edits/changes/pin_notes.h"

#include "edits/changes/pin_sections.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BEFORE_GPU "x on "
#define BEFORE_TOOLKIT " with CUDA "
#define BEFORE_CODE ", code "

bool amount_parse(const char *text, double *amount)
{
    char *end = NULL;
    *amount = strtod(text, &end);
    return end > text && !*end && isfinite(*amount) && !signbit(*amount);
}

const char *gain_text(PinGain gain)
{
    return str_format("%.2f" BEFORE_GPU "%s" BEFORE_TOOLKIT "%s" BEFORE_CODE "%s", gain.speedup, gain.gpu,
                      gain.toolkit, gain.code);
}

// Takes the text before `separator`, and that too, off `rest`. Both become NULL if it is not there.
static const char *take_until(const char **rest, const char *separator)
{
    const char *start = *rest;
    const char *end = start ? strstr(start, separator) : NULL;
    *rest = end ? end + strlen(separator) : NULL;
    return end ? str_copy(start, (size_t)(end - start)) : NULL;
}

PinGain gain_parse(const char *text)
{
    PinGain gain = {0};
    const char *speedup = take_until(&text, BEFORE_GPU);
    gain.gpu = take_until(&text, BEFORE_TOOLKIT);
    gain.toolkit = take_until(&text, BEFORE_CODE);
    gain.code = text;
    return text && amount_parse(speedup, &gain.speedup) ? gain : (PinGain){0};
}

void pin_notes_write(Buffer *text, const PinNotes *notes)
{
    EACH (line, notes->why)
        buffer_format(text, PIN_MARK "why %s\n", *line);
    const PinTolerance tolerance = notes->tolerance;
    if (tolerance.rtol > 0 || tolerance.atol > 0)
        buffer_format(text, PIN_MARK "tolerance rtol %.15g atol %.15g\n", tolerance.rtol, tolerance.atol);
    if (notes->gain.speedup > 0)
        buffer_format(text, PIN_MARK "gain %s\n", gain_text(notes->gain));
    if (notes->diff.count)
        buffer_format(text, PIN_MARK "diff %s\n\n", list_join(notes->diff, "\n"));
}

static bool read_tolerance(const PinSection *section, PinTolerance *tolerance)
{
    const StrList words = list_split(section->value, " \t=,");
    bool ok = words.count && words.count % 2 == 0;
    for (size_t i = 0; ok && i < words.count; i += 2) {
        double *value = str_equal(words.items[i], "rtol") ? &tolerance->rtol : &tolerance->atol;
        ok = str_among(words.items[i], "rtol atol") && amount_parse(words.items[i + 1], value);
    }
    return ok || fail("a tolerance is written as \"rtol 1e-5 atol 0\"") || pin_refuse(section->place);
}

// Leaves the user's own comments in the section.
static void read_diff(PinSection *section, StrList *diff)
{
    Buffer others = {0};
    *diff = LIST(section->value);
    const StrList lines = list_split(section->body, "\n");
    EACH (line, lines) {
        if (str_starts(*line, DIFF_REMOVED) || str_starts(*line, DIFF_ADDED) || str_starts(*line, DIFF_MORE))
            ADD(diff, str_trim(*line));
        else
            buffer_format(&others, "%s\n", *line);
    }
    section->body = buffer_text(&others);
}

bool pin_notes_read(PinSection *section, PinNotes *notes)
{
    if (str_equal(section->kind, "why") && *section->value)
        ADD(&notes->why, section->value);
    else if (str_equal(section->kind, "gain"))
        notes->gain = gain_parse(section->value);
    else if (str_equal(section->kind, "diff"))
        read_diff(section, &notes->diff);
    else if (str_equal(section->kind, "tolerance"))
        return read_tolerance(section, &notes->tolerance);
    return true;
}
