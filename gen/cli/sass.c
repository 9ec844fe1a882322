// `cuninja sass`.
#include "base/terminal.h"
#include "cli/options.h"
#include "cli/view.h"
#include "inspect/sass/machine_code.h"

#include <stdio.h>

static const char *text_of(const MachineCode *code)
{
    return str_concat(list_join(code->lines, "\n"), "\n");
}

static const char *change_text(const char *name, size_t before, size_t now)
{
    if (before == now)
        return str_format("%s %zu", name, now);
    return str_format("%s %zu → %zu (%+lld)", name, before, now, (long long)now - (long long)before);
}

static void print_figures(const FunctionUsage *before, const FunctionUsage *now)
{
    static const struct {
        UsageFigure figure;
        const char *name;
    } shown[] = {{USAGE_INSTRUCTIONS, "instructions"},
                 {USAGE_REGISTERS, "registers"},
                 {USAGE_SPILL_STORES, "spill stores"},
                 {USAGE_SPILL_LOADS, "spill loads"}};
    StrList parts = {0};
    for (size_t i = 0; i < COUNT(shown); i++)
        ADD(&parts,
            change_text(shown[i].name, before->figures[shown[i].figure], now->figures[shown[i].figure]));
    puts(list_join(parts, ", "));
}

static void print_change(const SassRow *row)
{
    printf("--- %s (compiler)\n+++ %s (%s)\n%s", row->title, row->title, row->change,
           code_change_hunks(&row->lines, terminal_has_colour()));
    const StrList notes = code_change_notes(&row->lines);
    EACH (line, notes)
        puts(*line);
}

static void print_row(const SassRow *row)
{
    const char *title = row->title;
    switch (row->kind) {
    case SASS_LISTING:
        printf("// %s\n%s", title, text_of(&row->now));
        return;
    case SASS_UNTOUCHED:
        printf("%s has no edit and no pin\n", title);
        return;
    case SASS_SAME:
        printf("%s: ptxas makes the same code of the edit as of the compiler's PTX\n", title);
        break;
    case SASS_SAME_INSTRUCTIONS:
        printf("%s: the instructions are the same, but their scheduling or constants differ\n", title);
        break;
    case SASS_DIFFERENT:
        print_change(row);
        break;
    }
    print_figures(&row->before.usage, &row->now.usage);
}

bool command_sass(const Options *options)
{
    if (options->with_source)
        return print_with_source(&options->query, true);
    OneFunction found;
    SassRows rows = {0};
    SassMode mode = options->registers ? SASS_DIFF_WITH_REGISTERS : SASS_DIFF;
    if (!options->diff)
        mode = SASS_LIST;
    const bool ok = one_function_find(&options->query, &found) && sass_rows(&found, mode, &rows);
    EACH (row, rows) {
        if (row > rows.items)
            putchar('\n');
        print_row(row);
    }
    return ok;
}
