#include "step/step.h"

#include "base/diag.h"
#include "base/file.h"
#include "graph/graph.h"

static bool read_spilled(StrList arguments, StrList *words)
{
    EACH (argument, arguments) {
        const char *path = str_after(*argument, SPILLED_PREFIX);
        if (path && !file_exists(path))
            return fail("%s is missing", path) || hint("run `cuninja gen`");
        list_extend(words, path ? file_lines(path) : LIST(*argument));
    }
    return true;
}

static bool take_option(Step *step, const char *name, const char *value)
{
    const struct {
        const char *name;
        StrList *list;
        const char **text;
    } options[] = {
        {"--in", &step->inputs, NULL},
        {"--out", &step->outputs, NULL},
        {"--scratch", &step->scratch, NULL},
        {"--ptx", &step->editable, NULL},
        {"--unchecked", &step->unchecked, NULL},
        {"--leftover", &step->leftovers, NULL},
        {"--member", &step->members, NULL},
        {"--env", &step->environment, NULL},
        {"--launcher", NULL, &step->launcher},
        {"--module", NULL, &step->module},
        {"--fatbin", NULL, &step->fatbin},
        {"--symbol", NULL, &step->symbol},
        {"--target", NULL, &step->target},
        {"--tools", NULL, &step->tools},
        {"--pinned", NULL, &step->pinned},
        {"--depfile", NULL, &step->depfile},
    };
    for (size_t i = 0; i < COUNT(options); i++) {
        if (!str_equal(options[i].name, name))
            continue;
        if (options[i].list)
            ADD(options[i].list, value);
        if (options[i].text)
            *options[i].text = value;
        return true;
    }
    return false;
}

bool step_parse(StrList arguments, Step *step)
{
    StrList words = {0};
    if (!read_spilled(arguments, &words))
        return false;
    size_t i = 1;
    while (i + 1 < words.count && take_option(step, words.items[i], words.items[i + 1]))
        i += 2;
    const size_t kind =
        list_find(list_from(step_kind_names, STEP_KIND_COUNT), words.count ? words.items[0] : "");
    if (kind == STEP_KIND_COUNT || !step->outputs.count ||
        (i < words.count && !str_equal(words.items[i], "--")))
        return fail("these rules were written by another version of cuninja") || hint("run `cuninja gen`");
    step->kind = (StepKind)kind;
    step->command = list_tail(words, i + 1);
    if (step->kind == STEP_FRONTEND || step->kind == STEP_MERGE) {
        const size_t end = list_find(step->command, THEN);
        step->then = list_tail(step->command, end + 1);
        step->command = list_from(step->command.items, end);
    }
    return true;
}
