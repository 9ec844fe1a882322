#include "run/memory/peaks.h"

#include "base/file.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>

// With no step of its kind to go by, and at least. cicc and the host compiler take the first on code with
// many templates.
static const uint64_t FIRST_GUESS = 1536 * MEBIBYTE, LEAST_GUESS = 512 * MEBIBYTE;

static uint64_t noted;

static const char *own_path(PeakKey step)
{
    return layout_step_file(step.layout, step.output, ".peak");
}

static const char *kind_path(PeakKey step)
{
    return layout_in_state(step.layout, str_format("steps/%s.peak", step.kind));
}

// 0 if there is none.
static uint64_t read_peak(const char *path)
{
    const char *text = str_or(file_text(path), "");
    return str_matches(text, "^[0-9]{1,13}$") ? strtoull(text, NULL, 10) : 0;
}

static bool write_peak(const char *path, uint64_t bytes)
{
    return file_replace(path, bytes_of(str_format("%" PRIu64, bytes)));
}

uint64_t peak_expected(PeakKey step)
{
    const uint64_t own = read_peak(own_path(step));
    if (own)
        return own;
    const uint64_t largest = read_peak(kind_path(step));
    if (!largest)
        return FIRST_GUESS;
    return MAX(largest, LEAST_GUESS);
}

void peak_note(uint64_t bytes)
{
    noted = MAX(noted, bytes);
}

bool peak_record(PeakKey step, bool is_partial)
{
    enum { KIBIBYTE = 1024 };
    struct rusage tools = {0};
    struct rusage own = {0};
    getrusage(RUSAGE_CHILDREN, &tools);
    getrusage(RUSAGE_SELF, &own);
    peak_note((uint64_t)tools.ru_maxrss * KIBIBYTE);
    const uint64_t peak = noted + (uint64_t)own.ru_maxrss * KIBIBYTE;
    if (is_partial && peak <= peak_expected(step))
        return true;
    return write_peak(own_path(step), peak) &&
           (peak <= read_peak(kind_path(step)) || write_peak(kind_path(step), peak));
}
