// `cuninja sass`.
#include "cli/options.h"
#include "inspect/sass/machine_code.h"
#include "workspace/difference.h"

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

static bool print_row(const SassRow *row)
{
    const char *title = row->title;
    switch (row->kind) {
    case SASS_LISTING:
        printf("// %s\n%s", title, text_of(&row->now));
        return true;
    case SASS_UNTOUCHED:
        printf("%s has no edit and no pin\n", title);
        return true;
    case SASS_SAME:
        printf("%s: ptxas makes the same code of the edit as of the compiler's PTX\n", title);
        break;
    case SASS_SAME_INSTRUCTIONS:
        printf("%s: the instructions are the same, but their scheduling or constants differ\n", title);
        break;
    case SASS_DIFFERENT:
        if (!difference_print(
                LIST(str_concat(title, " (compiler)"), str_format("%s (%s)", title, row->change)),
                text_of(&row->before), text_of(&row->now)))
            return false;
        break;
    }
    print_figures(&row->before.usage, &row->now.usage);
    return true;
}

bool command_sass(const Options *options)
{
    OneFunction found;
    SassRows rows = {0};
    const bool ok = one_function_find(&options->query, &found) && sass_rows(&found, options->diff, &rows);
    EACH (row, rows) {
        if (row > rows.items)
            putchar('\n');
        if (!print_row(row))
            return false;
    }
    return ok;
}
