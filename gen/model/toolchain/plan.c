#include "model/toolchain/plan.h"

#include "base/path.h"
#include "base/shell.h"

#include <string.h>

const char *argv_value(StrList argv, const char *option)
{
    for (size_t i = 0; i < argv.count; i++) {
        const char *rest = str_after(argv.items[i], option);
        if (rest && *rest == '=')
            return rest + 1;
        if (rest && !*rest && i + 1 < argv.count)
            return argv.items[i + 1];
    }
    return NULL;
}

static bool recognize(StrList argv, PlanTool *tool)
{
    static const struct {
        const char *name;
        PlanTool tool;
    } tools[] = {{"cudafe++", TOOL_CUDAFE},
                 {"cicc", TOOL_CICC},
                 {"ptxas", TOOL_PTXAS},
                 {"fatbinary", TOOL_FATBINARY},
                 {"nvlink", TOOL_NVLINK}};
    for (size_t i = 0; i < COUNT(tools); i++) {
        if (str_equal(path_name(argv.items[0]), tools[i].name)) {
            *tool = tools[i].tool;
            return true;
        }
    }
    // The host compiler can have any name, so its arguments give it away.
    *tool = list_has(argv, "-E") ? TOOL_PREPROCESSOR : TOOL_HOST_COMPILER;
    return (list_has(argv, "-E") || list_has(argv, "-c")) && str_equal(argv_value(argv, "-x"), "c++") &&
           argv_value(argv, "-o");
}

static void read_line(Plan *plan, const char *line)
{
    const size_t name_size = strspn(line, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (name_size && line[name_size] == '=') {
        const char *name = str_copy(line, name_size);
        list_add_unique(&plan->variable_names, name);
        map_put(&plan->variables, name, line + name_size + 1);
        return;
    }
    if (str_starts(line, "rm "))
        return;
    PlanStep step = {0};
    if (shell_split(line, &plan->variables, &step.argv) && step.argv.count &&
        recognize(step.argv, &step.tool))
        PUSH(&plan->steps, step);
    else if (!plan->unknown)
        plan->unknown = path_name(str_replace(str_copy(line, strcspn(line, " ")), "\"", ""));
}

Plan plan_parse(const char *dry_run)
{
    Plan plan = {0};
    const StrList lines = list_split(dry_run, "\n");
    EACH (line, lines) {
        const char *content = str_after(*line, "#$ ");
        if (content)
            read_line(&plan, content);
        else
            ADD(&plan.remarks, *line);
    }
    return plan;
}

StrList plan_words(const Plan *plan, const char *variable)
{
    StrList words = {0};
    const char *value = map_get(&plan->variables, variable);
    if (value && shell_split(value, NULL, &words))
        return words;
    return (StrList){0};
}

const PlanStep *plan_host_step(const Plan *plan)
{
    EACH (step, plan->steps)
        if (step->tool == TOOL_PREPROCESSOR || step->tool == TOOL_HOST_COMPILER)
            return step;
    return NULL;
}
