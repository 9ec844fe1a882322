#include "inspect/view/profile.h"

#include "formats/binary/instruction.h"

#include <stdlib.h>
#include <string.h>

typedef VEC(StrList) CsvRows;

// ncu puts each field in quotes, and no line of its other output starts with one.
static CsvRows csv_rows(const char *text)
{
    CsvRows rows = {0};
    const StrList lines = list_split(text, "\r\n");
    EACH (line, lines) {
        if (**line != '"')
            continue;
        PUSH(&rows, {0});
        for (const char *field = *line + 1; field;) {
            const char *end = strstr(field, "\",\"");
            ADD(&LAST(rows), str_copy(field, end ? (size_t)(end - field) : strcspn(field, "\"")));
            field = end ? end + strlen("\",\"") : NULL;
        }
    }
    return rows;
}

// NULL if there is no such column.
static const char *field_of(StrList headings, StrList row, const char *heading)
{
    const size_t column = list_find(headings, heading);
    return column < headings.count && column < row.count ? row.items[column] : NULL;
}

static double number_in(const char *field)
{
    const double number = strtod(str_replace(str_or(field, ""), ",", ""), NULL);
    return number > 0 && number < 1e18 ? number : 0;
}

static InstructionSamples samples_in(StrList headings, StrList row)
{
    InstructionSamples samples = {strtoul(row.items[0], NULL, 16),
                                  str_or(field_of(headings, row, "Source"), ""),
                                  .count = (size_t)number_in(field_of(headings, row, "# Samples"))};
    for (size_t i = 0; i < headings.count && i < row.count; i++) {
        // Each reason has a second column, "(Not Issued)".
        const char *reason = str_after(headings.items[i], "stall_");
        if (reason && !strchr(reason, '(') && number_in(row.items[i]) > 0)
            PUSH(&samples.stalls, {str_replace(str_replace(reason, "_sb", " scoreboard"), "_", " "),
                                   (size_t)number_in(row.items[i])});
    }
    return samples;
}

// The kernel's own instructions come first, and without a gap. Functions that it calls may follow.
static void read_samples(CsvRows rows, Profile *profile)
{
    StrList headings = {0};
    size_t start = 0;
    EACH (row, rows) {
        if (!headings.count) {
            if (str_equal(row->items[0], "Address"))
                headings = *row;
            continue;
        }
        InstructionSamples samples = samples_in(headings, *row);
        if (!profile->instructions.count)
            start = samples.address;
        samples.address -= start;
        if (samples.address != profile->instructions.count * INSTRUCTION_BYTES)
            break;
        PUSH(&profile->instructions, samples);
    }
}

static void read_metrics(CsvRows rows, Profile *profile)
{
    static const struct {
        const char *name, *metric;
        double scale;
        const char *unit;
    } metrics[] = {
        {"time", "gpu__time_duration.sum", 1e-3, " µs"},
        {"occupancy", "sm__warps_active.avg.pct_of_peak_sustained_active", 1, "%"},
        {"occupancy limit", "sm__maximum_warps_per_active_cycle_pct", 1, "%"},
        {"DRAM bandwidth", "dram__bytes.sum.per_second", 1e-9, " GB/s"},
        {"of peak bandwidth", "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", 1, "%"},
        {"of peak compute", "sm__throughput.avg.pct_of_peak_sustained_elapsed", 1, "%"},
    };
    // The headings, the units, and the launch.
    if (rows.count < 3)
        return;
    for (size_t i = 0; i < COUNT(metrics); i++) {
        const char *field = field_of(rows.items[0], rows.items[2], metrics[i].metric);
        if (field && *field && strchr("0123456789", *field))
            PUSH(&profile->metrics,
                 {metrics[i].name,
                  str_format("%.1f%s", number_in(field) * metrics[i].scale, metrics[i].unit)});
    }
    const char *capability = field_of(rows.items[0], rows.items[2], "CC");
    if (capability)
        profile->arch = str_replace(capability, ".", "");
}

Profile profile_parse(const char *source_page, const char *raw_page)
{
    Profile profile = {0};
    read_samples(csv_rows(source_page), &profile);
    read_metrics(csv_rows(raw_page), &profile);
    return profile;
}

const InstructionSamples *profile_at(const Profile *profile, size_t address)
{
    const size_t index = address / INSTRUCTION_BYTES;
    return index < profile->instructions.count ? &profile->instructions.items[index] : NULL;
}

// Its guard and opcode. The operands differ, since ncu has addresses in place of names.
static const char *operation_of(const char *instruction)
{
    const StrList words = list_split(instruction, " \t;");
    const size_t count = words.count > 1 && *words.items[0] == '@' ? 2 : 1;
    return words.count ? list_join(list_from(words.items, count), " ") : "";
}

bool profile_fits(const Profile *profile, const SassListing *listing)
{
    for (size_t i = 0; i < listing->lines.count; i++) {
        const InstructionSamples *samples = profile_at(profile, listing->places.items[i].address);
        const bool is_instruction = *listing->lines.items[i] == ' ';
        if (is_instruction &&
            (!samples || !str_equal(operation_of(samples->text), operation_of(listing->lines.items[i]))))
            return false;
    }
    return true;
}
