#include "inspect/diff/text.h"

#include "base/terminal.h"
#include "formats/binary/demangle.h"

#include <string.h>

static const char *const change_names[] = {[KERNEL_SAME] = "same",
                                           [KERNEL_CHANGED] = "changed",
                                           [KERNEL_ADDED] = "added",
                                           [KERNEL_REMOVED] = "removed"};

// The spills are one column: stores and loads together.
static const struct {
    UsageFigure figure;
    const char *heading;
} columns[] = {{USAGE_INSTRUCTIONS, "instructions"},
               {USAGE_REGISTERS, "registers"},
               {USAGE_SPILL_STORES, "spills"},
               {USAGE_STACK, "stack"},
               {USAGE_SHARED, "shared"},
               {USAGE_BYTES, "bytes"}};

typedef struct {
    const char *text;
    int trend; // above 0 for worse
} DiffCell;

static size_t column_value(const SideKernel *kernel, UsageFigure figure)
{
    const size_t value = kernel->figures[figure];
    return figure == USAGE_SPILL_STORES ? value + kernel->figures[USAGE_SPILL_LOADS] : value;
}

static DiffCell cell_of(const KernelDiff *diff, UsageFigure figure)
{
    const SideKernel *kernel = diff_kernel(diff);
    const bool is_spill = figure == USAGE_SPILL_STORES;
    if (kernel->is_variable)
        return (DiffCell){"", 0};
    if (is_spill && (kernel->spills_unknown || (diff->before && diff->before->spills_unknown)))
        return (DiffCell){"?", 0};
    const size_t now = column_value(kernel, figure);
    const size_t before = diff->before ? column_value(diff->before, figure) : now;
    if (before == now)
        return (DiffCell){str_format("%zu", now), is_spill && now && diff->change == KERNEL_ADDED};
    return (DiffCell){str_format("%zu → %zu", before, now), now > before ? 1 : -1};
}

static KernelDiffs differing(const BuildDiff *diff)
{
    KernelDiffs rows = {0};
    EACH (row, diff->kernels)
        if (row->change != KERNEL_SAME)
            PUSH(&rows, *row);
    return rows;
}

bool diff_is_empty(const BuildDiff *diff)
{
    return !differing(diff).count;
}

static const char *remark_of(const KernelDiff *diff)
{
    if (diff_kernel(diff)->is_variable)
        return "a variable's initial value";
    if (diff->is_unsure)
        return "same code; may index the changed data";
    return diff->is_data_only ? "only its data" : NULL;
}

// The target is named only where a source has rows for several.
static StrList places_of(KernelDiffs rows)
{
    Map targets = {0};
    Map shared = {0};
    EACH (row, rows) {
        const CodeImage *image = diff_kernel(row)->image;
        const char *known = image->source ? map_get(&targets, image->source) : NULL;
        if (known && !str_equal(known, image->target))
            map_add(&shared, image->source);
        if (image->source)
            map_put(&targets, image->source, image->target);
    }
    StrList places = {0};
    EACH (row, rows) {
        const CodeImage *image = diff_kernel(row)->image;
        const char *source = str_or(image->source, "");
        ADD(&places, map_get(&shared, source) ? str_format("%s: %s", image->target, source) : source);
    }
    return places;
}

static StrList names_of(KernelDiffs rows, size_t width)
{
    StrList names = {0};
    EACH (row, rows)
        ADD(&names, diff_kernel(row)->name);
    return short_names(names, width);
}

// "2 kernels changed, 1 added, 30 the same"
static const char *tally(const BuildDiff *diff)
{
    size_t counts[COUNT(change_names)] = {0};
    size_t variables = 0;
    size_t unsure = 0;
    EACH (row, diff->kernels) {
        if (diff_kernel(row)->is_variable)
            variables++;
        else if (row->is_unsure)
            unsure++;
        else
            counts[row->change]++;
    }
    const struct {
        size_t count;
        const char *verdict;
    } groups[] = {{counts[KERNEL_CHANGED], "changed"},
                  {unsure, "perhaps changed"},
                  {counts[KERNEL_ADDED], "added"},
                  {counts[KERNEL_REMOVED], "removed"},
                  {counts[KERNEL_SAME], "the same"}};
    StrList parts = {0};
    if (variables)
        ADD(&parts, str_format("%zu variable%s changed", variables, variables == 1 ? "" : "s"));
    bool is_first = true;
    for (size_t i = 0; i < COUNT(groups); i++) {
        if (!groups[i].count)
            continue;
        const char *noun = groups[i].count == 1 ? "kernel " : "kernels ";
        ADD(&parts, str_format("%zu %s%s", groups[i].count, is_first ? noun : "", groups[i].verdict));
        is_first = false;
    }
    return parts.count ? list_join(parts, ", ") : "no kernels";
}

static const char *padding(const char *text, size_t width)
{
    return str_format("%*s", (int)(width - text_columns(text)), "");
}

static const char *figures_text(const KernelDiff *row, const size_t *widths, bool has_colour)
{
    Buffer out = {0};
    for (size_t i = 0; i < COUNT(columns); i++) {
        const DiffCell cell = row ? cell_of(row, columns[i].figure) : (DiffCell){columns[i].heading, 0};
        buffer_format(&out, "  %s", padding(cell.text, widths[i]));
        if (has_colour && cell.trend)
            buffer_format(&out, "\033[%dm%s\033[0m", cell.trend > 0 ? 31 : 32, cell.text);
        else
            buffer_add(&out, cell.text);
    }
    return buffer_text(&out);
}

static void add_table(Buffer *out, KernelDiffs rows, size_t width, bool has_colour)
{
    enum { LEAD = 16, NARROWEST_NAME = 24, GAP = 2 };
    size_t widths[COUNT(columns)];
    size_t taken = LEAD + GAP;
    for (size_t i = 0; i < COUNT(columns); i++) {
        widths[i] = strlen(columns[i].heading);
        EACH (row, rows)
            if (text_columns(cell_of(row, columns[i].figure).text) > widths[i])
                widths[i] = text_columns(cell_of(row, columns[i].figure).text);
        taken += widths[i] + GAP;
    }
    const size_t room = width > taken + NARROWEST_NAME ? width - taken : NARROWEST_NAME;
    const StrList names = names_of(rows, width ? room : 0);
    const StrList places = places_of(rows);
    buffer_format(out, "%-7s  %-7s%s  kernel\n", "", "arch", figures_text(NULL, widths, false));
    for (size_t i = 0; i < rows.count; i++) {
        const KernelDiff *row = &rows.items[i];
        const char *remarks =
            list_join(LIST(*places.items[i] ? places.items[i] : NULL, remark_of(row)), "; ");
        buffer_format(out, "%-7s  %-7s%s  %s", change_names[row->change], diff_kernel(row)->image->arch,
                      figures_text(row, widths, has_colour), names.items[i]);
        if (*remarks && width && taken + text_columns(names.items[i]) + text_columns(remarks) + 4 > width)
            buffer_format(out, "\n%*s", LEAD, "");
        buffer_format(out, *remarks ? "  [%s]\n" : "%s\n", remarks);
    }
}

const char *diff_text(const BuildDiff *diff, FunctionChanges code, size_t width, bool has_colour)
{
    Buffer out = {0};
    EACH (function, code) {
        const StrList notes = code_change_notes(&function->change);
        buffer_format(&out, "--- %s (%s)\n+++ %s (%s)\n%s", function->title, diff->older, function->title,
                      diff->newer, code_change_hunks(&function->change, has_colour));
        EACH (line, notes)
            buffer_format(&out, "%s\n", *line);
        buffer_add_char(&out, '\n');
    }
    const KernelDiffs rows = differing(diff);
    if (rows.count)
        add_table(&out, rows, width, has_colour);
    const char *sides =
        str_equal(diff->newer, "now") ? diff->older : str_format("%s to %s", diff->older, diff->newer);
    buffer_format(&out, "%s from %s: %s\n", rows.count ? "\nThe change" : "No difference", sides,
                  tally(diff));
    return buffer_text(&out);
}

// Longer than any run of backticks in `text`.
static const char *fence_for(const char *text, const char *shortest)
{
    while (strstr(text, shortest))
        shortest = str_concat(shortest, "`");
    return shortest;
}

// Markdown reads nothing in a code span, but a table ends its cell at any bare bar, and its row at a line's
// end.
static const char *code_span(const char *text, bool is_in_table)
{
    if (!*text)
        return text;
    text = list_join(list_split(text, "\r\n"), " ");
    const char *fence = fence_for(text, "`");
    const char *gap = strchr(text, '`') ? " " : "";
    return str_format("%s%s%s%s%s", fence, gap, is_in_table ? str_replace(text, "|", "\\|") : text, gap,
                      fence);
}

// GitHub takes 65,536 characters.
enum { TABLE_ROOM = 30000, COMMENT_ROOM = 60000, MARKDOWN_NAME = 100 };

static void add_markdown_table(Buffer *out, KernelDiffs rows)
{
    const StrList names = names_of(rows, MARKDOWN_NAME);
    const StrList places = places_of(rows);
    const bool has_places = *list_join(places, "");
    buffer_format(out, "\n| kernel |%s arch | change |", has_places ? " source |" : "");
    for (size_t i = 0; i < COUNT(columns); i++)
        buffer_format(out, " %s |", columns[i].heading);
    buffer_format(out, "\n| --- |%s --- | --- |", has_places ? " --- |" : "");
    for (size_t i = 0; i < COUNT(columns); i++)
        buffer_add(out, " ---: |");
    size_t shown = 0;
    for (; shown < rows.count && out->size < TABLE_ROOM; shown++) {
        const KernelDiff *row = &rows.items[shown];
        buffer_format(out, "\n| %s |", code_span(names.items[shown], true));
        if (has_places)
            buffer_format(out, " %s |", code_span(places.items[shown], true));
        buffer_format(out, " %s | %s |", diff_kernel(row)->image->arch,
                      list_join(LIST(change_names[row->change], remark_of(row)), ": "));
        for (size_t i = 0; i < COUNT(columns); i++) {
            const DiffCell cell = cell_of(row, columns[i].figure);
            buffer_format(out, cell.trend > 0 ? " **%s** |" : " %s |", cell.text);
        }
    }
    buffer_add_char(out, '\n');
    if (shown < rows.count)
        buffer_format(out, "\n%zu more rows are left out; `cuninja diff` lists them all.\n",
                      rows.count - shown);
}

static const char *markdown_code(const FunctionChange *function)
{
    const char *hunks = code_change_hunks(&function->change, false);
    const char *fence = fence_for(hunks, "```");
    const StrList notes = code_change_notes(&function->change);
    Buffer out = {0};
    buffer_format(&out, "\n%s\n\n", code_span(function->title, false));
    EACH (line, notes)
        buffer_format(&out, "- %s\n", *line);
    if (*hunks)
        buffer_format(&out, "\n<details><summary>Machine code</summary>\n\n%sdiff\n%s%s\n\n</details>\n",
                      fence, hunks, fence);
    return buffer_text(&out);
}

const char *diff_markdown(const BuildDiff *diff, FunctionChanges code)
{
    Buffer out = {0};
    const KernelDiffs rows = differing(diff);
    const bool is_to_now = str_equal(diff->newer, "now");
    buffer_format(&out, "### Machine code\n\n%s from %s%s%s: %s.\n",
                  rows.count ? "The change" : "No difference", code_span(diff->older, false),
                  is_to_now ? "" : " to ", is_to_now ? "" : code_span(diff->newer, false), tally(diff));
    if (rows.count)
        add_markdown_table(&out, rows);
    size_t left_out = 0;
    EACH (function, code) {
        const char *text = markdown_code(function);
        if (out.size + strlen(text) < COMMENT_ROOM)
            buffer_add(&out, text);
        else
            left_out++;
    }
    if (left_out)
        buffer_format(
            &out, "\nThe code of %zu of them is too long for a comment; `cuninja diff --kernel` shows it.\n",
            left_out);
    return buffer_text(&out);
}

static cJSON *figures_json(const SideKernel *kernel)
{
    if (!kernel || kernel->is_variable)
        return cJSON_CreateNull();
    cJSON *figures = cJSON_CreateObject();
    for (size_t i = 0; i < USAGE_COUNT; i++) {
        const bool is_unknown = usage_is_spill(i) && kernel->spills_unknown;
        json_set(figures, usage_keys[i],
                 is_unknown ? cJSON_CreateNull() : cJSON_CreateNumber((double)kernel->figures[i]));
    }
    return figures;
}

cJSON *diff_json(const BuildDiff *diff)
{
    cJSON *list = cJSON_CreateArray();
    EACH (row, diff->kernels) {
        const SideKernel *kernel = diff_kernel(row);
        cJSON *entry = json_append_object(list);
        json_set_string(entry, "kernel", kernel->name);
        json_set_string(entry, "symbol", kernel->symbol);
        json_set_string(entry, "target", kernel->image->target);
        json_set_string(entry, "source", kernel->image->source);
        json_set_string(entry, "arch", kernel->image->arch);
        json_set_string(entry, "change", change_names[row->change]);
        if (row->is_data_only)
            cJSON_AddTrueToObject(entry, kernel->is_variable ? "variable" : "data_only");
        if (row->is_unsure)
            cJSON_AddTrueToObject(entry, "unsure");
        json_set(entry, "before", figures_json(row->before));
        json_set(entry, "after", figures_json(row->after));
    }
    return list;
}
