#include "inspect/timing/tables.h"

#include "base/arena.h"
#include "base/map.h"
#include "base/terminal.h"
#include "formats/binary/demangle.h"

#include <stdlib.h>
#include <string.h>

enum { BAR_WIDTH = 8, GAP = 2, NARROWEST_NAME = 16 };

// The first row has the headings, and the last column the names.
typedef struct {
    const char *alignments; // '<' or '>' for each column but the last
    VEC(StrList) rows;
} Table;

static void add_cell(Buffer *out, const char *text, size_t width, char alignment)
{
    const int padding = (int)(width - text_columns(text));
    if (alignment == '>')
        buffer_format(out, "%*s%s%*s", padding, "", text, GAP, "");
    else
        buffer_format(out, "%s%*s", text, padding + GAP, "");
}

static const char *table_text(const Table *table, size_t width)
{
    const size_t columns = strlen(table->alignments);
    size_t *widths = arena_alloc(columns * sizeof *widths);
    StrList names = {0};
    EACH (row, table->rows) {
        ADD(&names, LAST(*row));
        for (size_t i = 0; i < columns; i++)
            if (text_columns(row->items[i]) > widths[i])
                widths[i] = text_columns(row->items[i]);
    }
    size_t taken = 0;
    for (size_t i = 0; i < columns; i++)
        taken += widths[i] ? widths[i] + GAP : 0;
    if (width)
        names = short_names(names, taken + NARROWEST_NAME < width ? width - taken : NARROWEST_NAME);
    Buffer out = {0};
    EACH (row, table->rows) {
        for (size_t i = 0; i < columns; i++)
            if (widths[i])
                add_cell(&out, row->items[i], widths[i], table->alignments[i]);
        buffer_format(&out, "%s\n", names.items[row - table->rows.items]);
    }
    return buffer_text(&out);
}

static const char *bar(double fraction)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const size_t length = (size_t)(fraction * BAR_WIDTH * 8 + 0.5);
    Buffer text = {0};
    for (size_t i = 0; i < length / 8; i++)
        buffer_add(&text, "█");
    buffer_add(&text, eighths[length % 8]);
    return buffer_text(&text);
}

static const char *shape_of(const KernelTime *time)
{
    return str_format("%s/%s", dim3_text(time->grid), dim3_text(time->block));
}

static double share_of(const KernelTime *time, double total)
{
    return total > 0 ? time->total / total : 0;
}

const char *times_table(KernelTimes times, double total, size_t width)
{
    bool has_change = false;
    EACH (time, times)
        has_change = has_change || time->earlier > 0;
    Table table = {.alignments = ">>>>><<"};
    PUSH(&table.rows, LIST("launches", "median", "spread", has_change ? "change" : "", "share", "",
                           "grid/block", "kernel"));
    EACH (time, times) {
        const char *change = has_change ? "new" : "";
        if (time->earlier > 0)
            change = str_format("%+.1f%%", 100 * (time->median / time->earlier - 1));
        const char *spread = time->launches > 1 ? str_format("±%.1f%%", 100 * time->spread) : "";
        PUSH(&table.rows, LIST(str_format("%zu", time->launches), duration_text(time->median), spread, change,
                               str_format("%.0f%%", 100 * share_of(time, total)), bar(share_of(time, total)),
                               shape_of(time), demangle(time->name)));
    }
    return table_text(&table, width);
}

static const char *verdict_text(const KernelComparison *row)
{
    switch (row->ratio.verdict) {
    case VERDICT_FASTER:
        return str_format("%.2fx faster (%.2f to %.2f)", 1 / row->ratio.mean, 1 / row->ratio.high,
                          1 / row->ratio.low);
    case VERDICT_SLOWER:
        return str_format("%.2fx slower (%.2f to %.2f)", row->ratio.mean, row->ratio.low, row->ratio.high);
    case VERDICT_NOISE:
        return "within noise";
    default:
        return "not in both";
    }
}

static const char *duration_or_none(double nanoseconds)
{
    return nanoseconds > 0 ? duration_text(nanoseconds) : "-";
}

const char *comparison_table(KernelComparisons comparisons, const char *other, size_t width)
{
    // Shapes are shown only where they tell rows apart.
    Map seen = {0};
    bool has_shapes = false;
    EACH (row, comparisons)
        has_shapes = !map_add(&seen, row->kernel.name) || row->is_total || has_shapes;
    Table table = {.alignments = "<>><<<"};
    PUSH(&table.rows, LIST("result", other, "yours", "", has_shapes ? "grid/block" : "", "", "kernel"));
    EACH (row, comparisons) {
        const char *shape = row->is_total ? "total" : shape_of(&row->kernel);
        PUSH(&table.rows, LIST(str_or(row->result, ""), duration_or_none(row->other),
                               duration_or_none(row->yours), verdict_text(row), has_shapes ? shape : "",
                               row->is_edited ? "edited" : "", demangle(row->kernel.name)));
    }
    return table_text(&table, width);
}

static int by_time(const void *a, const void *b)
{
    const Contender *first = a;
    const Contender *second = b;
    if (!first->fault != !second->fault)
        return first->fault ? 1 : -1;
    if (!first->fault && first->time != second->time)
        return first->time > second->time ? 1 : -1;
    return strverscmp(first->target, second->target);
}

void contenders_rank(Contenders contenders)
{
    if (contenders.count)
        qsort(contenders.items, contenders.count, sizeof *contenders.items, by_time);
}

const char *ranking_table(Contenders ranked, size_t width)
{
    double longest = 0;
    EACH (contender, ranked)
        if (!contender->fault)
            longest = contender->time;
    Table table = {.alignments = ">>>><<"};
    PUSH(&table.rows, LIST("", "GPU time", "spread", "ratio", "", "target", "longest kernel"));
    Buffer faults = {0};
    EACH (contender, ranked) {
        if (contender->fault) {
            buffer_format(&faults, "%s %s\n", contender->target, contender->fault);
            continue;
        }
        const KernelTime *kernel = contender->times.items;
        PUSH(&table.rows, LIST(str_format("%zu", table.rows.count), duration_text(contender->time),
                               kernel->launches > 1 ? str_format("±%.1f%%", 100 * kernel->spread) : "",
                               str_format("%.2fx", contender->time / ranked.items->time),
                               bar(contender->time / longest), contender->target, demangle(kernel->name)));
    }
    return str_concat(table.rows.count > 1 ? table_text(&table, width) : "", buffer_text(&faults));
}

static void set_dim3(cJSON *object, const char *key, Dim3 size)
{
    const double parts[] = {size.x, size.y, size.z};
    json_set(object, key, cJSON_CreateDoubleArray(parts, (int)COUNT(parts)));
}

static cJSON *add_kernel(cJSON *list, const KernelTime *time)
{
    cJSON *entry = json_append_object(list);
    json_set_string(entry, "kernel", demangle(time->name));
    json_set_string(entry, "symbol", time->name);
    set_dim3(entry, "grid", time->grid);
    set_dim3(entry, "block", time->block);
    return entry;
}

static void set_positive(cJSON *object, const char *key, double value)
{
    json_set(object, key, value > 0 ? cJSON_CreateNumber(value) : cJSON_CreateNull());
}

cJSON *times_json(KernelTimes times, double total)
{
    cJSON *list = cJSON_CreateArray();
    EACH (time, times) {
        cJSON *entry = add_kernel(list, time);
        cJSON_AddNumberToObject(entry, "registers", time->registers);
        cJSON_AddNumberToObject(entry, "launches", (double)time->launches);
        cJSON_AddNumberToObject(entry, "median_ns", time->median);
        cJSON_AddNumberToObject(entry, "total_ns", time->total);
        cJSON_AddNumberToObject(entry, "spread", time->spread);
        cJSON_AddNumberToObject(entry, "share", share_of(time, total));
        set_positive(entry, "previous_median_ns", time->earlier);
    }
    return list;
}

cJSON *comparison_json(KernelComparisons comparisons)
{
    static const char *const verdicts[] = {[VERDICT_NOISE] = "within noise",
                                           [VERDICT_FASTER] = "faster",
                                           [VERDICT_SLOWER] = "slower",
                                           [VERDICT_UNPAIRED] = "not in both"};
    cJSON *list = cJSON_CreateArray();
    EACH (row, comparisons) {
        cJSON *entry = add_kernel(list, &row->kernel);
        cJSON_AddBoolToObject(entry, "edited", row->is_edited);
        json_set(entry, "result", row->result ? cJSON_CreateString(row->result) : cJSON_CreateNull());
        cJSON_AddBoolToObject(entry, "total", row->is_total);
        cJSON_AddNumberToObject(entry, "compiler_launches", (double)row->other_launches);
        cJSON_AddNumberToObject(entry, "launches", (double)row->your_launches);
        set_positive(entry, "compiler_ns", row->other);
        set_positive(entry, "edited_ns", row->yours);
        set_positive(entry, "ratio", row->ratio.mean);
        set_positive(entry, "ratio_low", row->ratio.low);
        set_positive(entry, "ratio_high", row->ratio.high);
        json_set_string(entry, "verdict", verdicts[row->ratio.verdict]);
    }
    return list;
}

cJSON *ranking_json(Contenders ranked)
{
    cJSON *list = cJSON_CreateArray();
    EACH (contender, ranked) {
        cJSON *entry = json_append_object(list);
        json_set_string(entry, "target", contender->target);
        json_set_string(entry, "fault", contender->fault);
        set_positive(entry, "gpu_ns", contender->time);
        json_set(entry, "kernels", times_json(contender->times, kernel_times_total(contender->times)));
    }
    return list;
}
