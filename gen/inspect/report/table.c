#include "inspect/report/table.h"

#include "base/terminal.h"
#include "formats/binary/demangle.h"

#include <string.h>

enum { ARCH_WIDTH = 8, GAP = 2, NARROWEST_NAME = 12, COMFORTABLE_NAME = 40 };

typedef struct {
    const char *headings[USAGE_COUNT];
    bool joins_spills; // as "stores/loads"
} Style;

static const Style full = {
    {"registers", "spill stores", "spill loads", "stack", "shared", "constant", "instructions", "bytes"},
    false};
static const Style narrow = {{"regs", "spills", NULL, "stack", "shared", "const", "instr", NULL}, true};
static const Style compact = {{"regs", "spills", NULL, "stack", "shared", "const", "instr", "bytes"}, true};

typedef struct {
    const Style *style;
    size_t widths[USAGE_COUNT];
    size_t name_column;
} Columns;

static const char *cell(const Style *style, const ReportRow *row, size_t figure)
{
    if (usage_is_spill(figure) && row->spills_unknown)
        return "?";
    if (usage_is_spill(figure) && style->joins_spills)
        return str_format("%zu/%zu", row->now[USAGE_SPILL_STORES], row->now[USAGE_SPILL_LOADS]);
    return str_format("%zu", row->now[figure]);
}

static Columns measure(const Style *style, ReportRows rows)
{
    Columns columns = {style, .name_column = GAP + ARCH_WIDTH + GAP};
    for (size_t i = 0; i < USAGE_COUNT; i++) {
        if (!style->headings[i])
            continue;
        columns.widths[i] = strlen(style->headings[i]);
        EACH (row, rows) {
            const size_t size = strlen(cell(style, row, i));
            if (size > columns.widths[i])
                columns.widths[i] = size;
        }
        columns.name_column += columns.widths[i] + GAP;
    }
    return columns;
}

static const char *mark_of(const ReportRow *row)
{
    if (row->is_edited && row->is_pinned)
        return "  [edited, pinned]";
    if (row->is_edited)
        return "  [edited]";
    return row->is_pinned ? "  [pinned]" : "";
}

static bool leaves_room(const Columns *columns, ReportRows rows, size_t name_width, size_t width)
{
    EACH (row, rows)
        if (columns->name_column + text_columns(text_cut(row->name, name_width)) + strlen(mark_of(row)) >
            width)
            return false;
    return true;
}

static Columns columns_for(ReportRows rows, size_t width)
{
    const Columns wide = measure(&full, rows);
    if (!width || leaves_room(&wide, rows, COMFORTABLE_NAME, width))
        return wide;
    const Columns tight = measure(&compact, rows);
    return leaves_room(&tight, rows, NARROWEST_NAME, width) ? tight : measure(&narrow, rows);
}

// Each leaves room for the longest mark.
static StrList names_for(ReportRows rows, size_t name_column, size_t width)
{
    StrList names = {0};
    size_t taken = name_column;
    EACH (row, rows) {
        ADD(&names, row->name);
        if (name_column + strlen(mark_of(row)) > taken)
            taken = name_column + strlen(mark_of(row));
    }
    if (!width)
        return names;
    return short_names(names, taken + NARROWEST_NAME < width ? width - taken : NARROWEST_NAME);
}

// The pieces of what stands in brackets, between which a line may break.
static StrList notes_of(const ReportRow *row)
{
    StrList changes = {0};
    // The bytes only follow the instructions.
    for (size_t i = 0; i < USAGE_COUNT; i++)
        if (row->before[i] != row->now[i] && i != USAGE_BYTES)
            ADD(&changes, str_format("%s %zu → %zu", full.headings[i], row->before[i], row->now[i]));
    if (!changes.count && row->has_new_code)
        ADD(&changes, "new code");
    StrList notes = {0};
    EACH (change, changes)
        ADD(&notes, str_format("%s%s%s", change == changes.items ? " [" : "", *change,
                               change == &LAST(changes) ? "]" : ","));
    if (row->is_removed)
        ADD(&notes, " [not linked]");
    if (row->is_outdated)
        ADD(&notes, " [out of date]");
    return notes;
}

static void add_notes(Buffer *out, StrList notes, size_t column, size_t width)
{
    // Notes that do not all fit start on a line of their own.
    const size_t needed = 1 + text_columns(list_join(notes, " "));
    EACH (note, notes) {
        const size_t size = 1 + text_columns(*note);
        if (width && column + (note == notes.items ? needed : size) > width) {
            column = GAP + ARCH_WIDTH;
            buffer_format(out, "\n%*s", (int)column, "");
        }
        buffer_format(out, " %s", *note);
        column += size;
    }
    buffer_add_char(out, '\n');
}

static void add_figures(Buffer *out, const Columns *columns, const ReportRow *row, bool has_colour)
{
    buffer_format(out, "  %-*s", ARCH_WIDTH, row->arch);
    for (size_t i = 0; i < USAGE_COUNT; i++) {
        if (!columns->widths[i])
            continue;
        const char *text = str_format("%*s", (int)columns->widths[i], cell(columns->style, row, i));
        if (has_colour && usage_is_spill(i) && !row->spills_unknown && row->now[i])
            buffer_format(out, "  \033[1;31m%s\033[0m", text);
        else
            buffer_format(out, "  %s", text);
    }
}

static void add_source(Buffer *out, const Columns *columns, ReportRows rows, size_t width, bool has_colour)
{
    buffer_format(out, "%s: %s\n  %-*s", rows.items->target, rows.items->source, ARCH_WIDTH, "arch");
    for (size_t i = 0; i < USAGE_COUNT; i++)
        if (columns->widths[i])
            buffer_format(out, "  %*s", (int)columns->widths[i], columns->style->headings[i]);
    buffer_add(out, "  kernel\n");
    const StrList names = names_for(rows, columns->name_column, width);
    EACH (row, rows) {
        const char *name = str_concat(names.items[row - rows.items], mark_of(row));
        add_figures(out, columns, row, has_colour);
        buffer_format(out, "  %s", name);
        add_notes(out, notes_of(row), columns->name_column + text_columns(name), width);
    }
}

const char *report_table(ReportRows rows, size_t width, bool has_colour)
{
    const Columns columns = columns_for(rows, width);
    Buffer out = {0};
    ReportRows of_source = {0};
    EACH (row, rows) {
        PUSH(&of_source, *row);
        const bool is_last = row == &LAST(rows);
        if (!is_last && str_equal(row[1].target, row->target) && str_equal(row[1].source, row->source))
            continue;
        add_source(&out, &columns, of_source, width, has_colour);
        if (!is_last)
            buffer_add_char(&out, '\n');
        of_source.count = 0;
    }
    return buffer_text(&out);
}

cJSON *report_json(ReportRows rows)
{
    cJSON *list = cJSON_CreateArray();
    EACH (row, rows) {
        cJSON *entry = json_append_object(list);
        json_set_string(entry, "target", row->target);
        json_set_string(entry, "source", row->source);
        json_set_string(entry, "kernel", row->name);
        json_set_string(entry, "symbol", row->symbol);
        json_set_string(entry, "arch", row->arch);
        cJSON_AddBoolToObject(entry, "edited", row->is_edited);
        cJSON_AddBoolToObject(entry, "pinned", row->is_pinned);
        if (row->has_new_code)
            cJSON_AddTrueToObject(entry, "new_code");
        if (row->is_removed)
            cJSON_AddTrueToObject(entry, "not_linked");
        if (row->repeated_in.count)
            json_set_strings(entry, "repeated_in", row->repeated_in);
        if (row->is_outdated)
            cJSON_AddTrueToObject(entry, "outdated");
        for (size_t i = 0; i < USAGE_COUNT; i++) {
            if (usage_is_spill(i) && row->spills_unknown)
                json_set(entry, usage_keys[i], cJSON_CreateNull());
            else
                json_set(entry, usage_keys[i], cJSON_CreateNumber((double)row->now[i]));
        }
        for (size_t i = 0; i < USAGE_COUNT; i++)
            if (row->before[i] != row->now[i])
                cJSON_AddNumberToObject(json_section(entry, "previous"), usage_keys[i],
                                        (double)row->before[i]);
    }
    return list;
}
