#include "rules/graph/step.h"

#include "base/diag.h"

// Stands between the two commands of one step.
#define THEN "--then"
// Rules of earlier releases have these, and run until the next gen.
#define RETIRED_OPTIONS "--beside --help-to --help-with --depfile --module"
#define RETIRED_PARTIAL_LINK "merge"
#define ANY_KIND STEP_KIND_COUNT

static const char *const kind_names[STEP_KIND_COUNT] = {
    [STEP_FRONTEND] = "frontend", [STEP_HOST] = "host",     [STEP_COMPILE] = "compile",
    [STEP_GUARD] = "guard",       [STEP_PTXAS] = "ptxas",   [STEP_FATBIN] = "fatbin",
    [STEP_COPY] = "copy",         [STEP_SASS] = "sass",     [STEP_PARTIAL_LINK] = "partial-link",
    [STEP_EMBED] = "embed",       [STEP_NVLINK] = "nvlink", [STEP_LINK] = "link",
    [STEP_COMMAND] = "command"};

static const char *const fatbin_names[] = {
    [FATBIN_WHOLE] = "whole", [FATBIN_RELOCATABLE] = "relocatable", [FATBIN_LINKED] = "linked"};

typedef enum { TEXT, TEXTS, SWITCH, FATBIN_KIND, FIRST_COMMAND } FieldType;

typedef struct {
    StepKind kind;
    FieldType type;
    const char *option;
    size_t offset;
} Field;

static const Field fields[] = {
    {STEP_FRONTEND, TEXT, "--module", offsetof(Step, frontend.module)},
    {STEP_FRONTEND, TEXT, "--stub", offsetof(Step, frontend.stub)},
    {STEP_FRONTEND, FIRST_COMMAND, NULL, offsetof(Step, frontend.preprocess)},
    {STEP_HOST, TEXT, "--module", offsetof(Step, host.module)},
    {STEP_HOST, FATBIN_KIND, "--fatbin", offsetof(Step, host.fatbin)},
    {STEP_COMPILE, SWITCH, "--no-headers", offsetof(Step, compile.has_no_headers)},
    {STEP_PTXAS, SWITCH, "--only-checks", offsetof(Step, ptxas.only_checks)},
    {STEP_PARTIAL_LINK, FATBIN_KIND, "--fatbin", offsetof(Step, partial_link.fatbin)},
    {STEP_PARTIAL_LINK, FIRST_COMMAND, NULL, offsetof(Step, partial_link.assemble)},
    {STEP_EMBED, TEXT, "--symbol", offsetof(Step, embed.symbol)},
    {STEP_COPY, SWITCH, "--hide-module-ids", offsetof(Step, copy.hides_module_ids)},
    {STEP_COPY, SWITCH, "--weaken", offsetof(Step, copy.weakens)},
    {STEP_NVLINK, TEXT, "--target", offsetof(Step, nvlink.target)},
    {STEP_NVLINK, SWITCH, "--whole-nvcc", offsetof(Step, nvlink.is_plain_nvcc)},
    {STEP_NVLINK, SWITCH, "--plain-objects", offsetof(Step, nvlink.has_plain_objects)},
    {STEP_LINK, TEXTS, "--member", offsetof(Step, link.members)},
    {STEP_LINK, SWITCH, "--lists-inputs", offsetof(Step, link.lists_inputs)},
    {STEP_LINK, TEXTS, "--unsure", offsetof(Step, link.unsure_inputs)},
    {STEP_LINK, TEXT, "--device-link", offsetof(Step, link.device_link)},
    {STEP_COMMAND, TEXT, "--folder", offsetof(Step, user.folder)},
    {ANY_KIND, TEXTS, "--env", offsetof(Step, environment)},
    {ANY_KIND, TEXT, "--launcher", offsetof(Step, launcher)},
    {ANY_KIND, TEXT, "--callers-file", offsetof(Step, callers_file)},
    {ANY_KIND, TEXT, "--tools", offsetof(Step, tools)},
    {ANY_KIND, TEXTS, "--ptx", offsetof(Step, ptx.editable)},
    {ANY_KIND, TEXTS, "--unchecked", offsetof(Step, ptx.unchecked)},
    {ANY_KIND, TEXTS, "--leftover", offsetof(Step, ptx.leftovers)},
    {ANY_KIND, TEXT, "--pinned", offsetof(Step, ptx.pinned)},
    {ANY_KIND, TEXTS, "--scratch", offsetof(Step, scratch)},
    {ANY_KIND, TEXTS, "--reads", offsetof(Step, reads)},
    {ANY_KIND, TEXTS, "--in", offsetof(Step, inputs)},
    {ANY_KIND, TEXTS, "--out", offsetof(Step, outputs)},
};

#define EACH_FIELD(field, step_kind)                                                                         \
    for (const Field *field = fields; field < fields + COUNT(fields); field++)                               \
        if (field->kind == ANY_KIND || field->kind == (step_kind))

static void *field_in(Step *step, const Field *field)
{
    return (char *)step + field->offset;
}

const char *step_kind_name(StepKind kind)
{
    return kind_names[kind];
}

StrList step_arguments(const Step *step)
{
    StrList arguments = LIST(kind_names[step->kind]);
    StrList commands = {0};
    EACH_FIELD (field, step->kind) {
        const void *value = (const char *)step + field->offset;
        switch (field->type) {
        case TEXT:
            if (*(const char *const *)value)
                ADD(&arguments, field->option, *(const char *const *)value);
            break;
        case TEXTS:
            list_add_each(&arguments, field->option, *(const StrList *)value);
            break;
        case SWITCH:
            if (*(const bool *)value)
                ADD(&arguments, field->option, "yes");
            break;
        case FATBIN_KIND:
            ADD(&arguments, field->option, fatbin_names[*(const FatbinKind *)value]);
            break;
        case FIRST_COMMAND:
            list_extend(&commands, *(const StrList *)value);
            ADD(&commands, THEN);
            break;
        }
    }
    if (step->command.count)
        ADD(&arguments, "--");
    list_extend(&arguments, commands);
    list_extend(&arguments, step->command);
    return arguments;
}

static bool read_fatbin_kind(const char *name, FatbinKind *kind)
{
    const size_t position = list_find(list_from(fatbin_names, COUNT(fatbin_names)), name);
    *kind = (FatbinKind)position;
    return position < COUNT(fatbin_names);
}

static bool take_option(Step *step, const char *option, const char *text)
{
    EACH_FIELD (field, step->kind) {
        if (!str_equal(field->option, option))
            continue;
        void *value = field_in(step, field);
        if (field->type == TEXT)
            *(const char **)value = text;
        else if (field->type == TEXTS)
            ADD((StrList *)value, text);
        else if (field->type == SWITCH)
            *(bool *)value = true;
        else
            return read_fatbin_kind(text, value);
        return true;
    }
    return str_among(option, RETIRED_OPTIONS);
}

static bool refuse_arguments(void)
{
    return fail("these rules were written by another version of cuninja") || hint("run `cuninja gen`");
}

bool step_parse(StrList arguments, Step *step)
{
    if (!arguments.count)
        return refuse_arguments();
    size_t kind = list_find(list_from(kind_names, STEP_KIND_COUNT), arguments.items[0]);
    if (str_equal(arguments.items[0], RETIRED_PARTIAL_LINK))
        kind = STEP_PARTIAL_LINK;
    if (kind == STEP_KIND_COUNT)
        return refuse_arguments();
    *step = (Step){.kind = (StepKind)kind};
    size_t i = 1;
    while (i + 1 < arguments.count && take_option(step, arguments.items[i], arguments.items[i + 1]))
        i += 2;
    if (!step->outputs.count || (i < arguments.count && !str_equal(arguments.items[i], "--")))
        return refuse_arguments();
    step->command = list_tail(arguments, i + 1);
    EACH_FIELD (field, step->kind) {
        if (field->type != FIRST_COMMAND)
            continue;
        const size_t end = list_find(step->command, THEN);
        *(StrList *)field_in(step, field) = list_from(step->command.items, end);
        step->command = list_tail(step->command, end + 1);
    }
    return true;
}

Step step_fill(const Step *pattern, const Bindings *bindings)
{
    Step step = *pattern;
    step.command = pattern_fill_all(step.command, bindings);
    EACH_FIELD (field, step.kind) {
        const char **text = field_in(&step, field);
        StrList *texts = field_in(&step, field);
        if (field->type == TEXT && *text)
            *text = pattern_fill(*text, bindings);
        if (field->type == TEXTS || field->type == FIRST_COMMAND)
            *texts = pattern_fill_all(*texts, bindings);
    }
    return step;
}
