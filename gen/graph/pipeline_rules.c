#include "graph/pipeline_rules.h"

#include "base/hash.h"
#include "base/path.h"
#include "graph/frontend_rule.h"

typedef struct {
    const Pipeline *pipeline;
    const Job *job;
    const Particulars *particulars;
    Rules *rules;
} Maker;

// Where only PTX is kept, ptxas checks it and writes nothing; this file stands for its output.
static const char *check_mark(const RecipeStep *step)
{
    return str_format(UNIT_FILE(".%s.checked"), step->arch);
}

static void add(const Maker *maker, Rule rule)
{
    PUSH(maker->rules, graph_add_rule(maker->pipeline->graph, rule));
}

static void add_pin(const Maker *maker, Rule *rule, const char *editable)
{
    const char *pin = map_get(&maker->particulars->pins, editable);
    ADD(&rule->needs, pin);
    // What becomes of a stale pin depends on the options.
    if (pin)
        ADD(&rule->options, "--pinned", hash_name(maker->pipeline->options));
}

// Every reader of editable PTX runs the guard itself: time stamps alone could carry a stale edit past the
// guard's edge.
static void guard_inputs(const Maker *maker, Rule *rule, StrList editable)
{
    EACH (path, editable) {
        ADD(&rule->options, "--ptx", *path);
        ADD(&rule->needs, compiled_ptx_path(*path));
        add_pin(maker, rule, *path);
    }
}

// Where a plan keeps PTX that none of its ptxas steps reads, a mistake in an edit would show only at run
// time.
static void check_inputs(const Maker *maker, Rule *rule, StrList editable)
{
    const Recipe *recipe = maker->job->recipe;
    EACH (path, editable) {
        bool checked = false;
        EACH (step, recipe->steps) {
            if (step->tool != TOOL_PTXAS || !list_has(step->inputs, *path))
                continue;
            checked = true;
            ADD(&rule->needs, step_cubin(step) ? NULL : check_mark(step));
        }
        if (checked)
            continue;
        ADD(&rule->options, "--unchecked", *path);
        list_add_each(&rule->options, "--env", recipe->plan.environment);
    }
}

static void guard_leftovers(const Maker *maker, Rule *rule)
{
    list_extend(&rule->needs, maker->particulars->leftover_files);
    EACH (path, maker->particulars->leftovers) {
        ADD(&rule->options, "--leftover", *path);
        add_pin(maker, rule, *path);
    }
}

static void add_guard(const Maker *maker, const RecipeStep *cicc)
{
    Rule rule = {STEP_GUARD, rule_label("GUARD", cicc->arch), .outputs = LIST(cicc->editable),
                 .protected = true};
    guard_inputs(maker, &rule, rule.outputs);
    add(maker, rule);
}

static void add_listing(const Maker *maker, const RecipeStep *step)
{
    const char *cubin = step_cubin(step);
    if (!cubin)
        return;
    Rule rule = {STEP_SASS, rule_label("SASS", step->arch), .inputs = LIST(cubin),
                 .outputs = LIST(path_with_extension(cubin, ".sass"))};
    list_add_each(&rule.options, "--env", maker->job->recipe->plan.environment);
    add(maker, rule);
}

static void shape_ptxas(const Maker *maker, const RecipeStep *step, Rule *rule)
{
    rule->kind = STEP_PTXAS;
    rule->label = rule_label(step_cubin(step) ? "CUBIN" : "CHECK", step->arch);
    rule->heavy = true;
    if (maker->pipeline->ptxas)
        rule->command.items[0] = maker->pipeline->ptxas;
    if (!step_cubin(step))
        rule->outputs = LIST(check_mark(step));
    else if (maker->pipeline->launcher)
        ADD(&rule->options, "--launcher", maker->pipeline->launcher);
}

static void shape_fatbinary(const Maker *maker, const RecipeStep *step, Rule *rule)
{
    rule->kind = STEP_FATBIN;
    rule->label = rule_label("FATBIN", NULL);
    guard_leftovers(maker, rule);
    check_inputs(maker, rule, step->editable_inputs);
}

static const char *wrapper_kind(const Recipe *recipe)
{
    if (recipe->request.product == PRODUCT_DEVICE_LINK)
        return "linked";
    return recipe->relocatable ? "relocatable" : "whole";
}

static void shape_host(const Maker *maker, Rule *rule)
{
    rule->kind = STEP_HOST;
    rule->label = rule_label("HOST", NULL);
    rule->heavy = true;
    // The stub is ready last, so a depth-first Make starts its cicc first.
    list_sort(&rule->inputs);
    if (rule->inputs.count == 2)
        rule->inputs = LIST(rule->inputs.items[1], rule->inputs.items[0]);
    ADD(&rule->options, "--module", MODULE_BLANK, "--fatbin", wrapper_kind(maker->job->recipe));
    if (maker->pipeline->launcher)
        ADD(&rule->options, "--launcher", maker->pipeline->launcher);
}

static void shape_nvlink(const Maker *maker, const RecipeStep *step, Rule *rule)
{
    const Job *job = maker->job;
    rule->kind = STEP_NVLINK;
    rule->label = rule_label("DLINK", step->arch);
    rule->heavy = list_has(step->argv, "-dlto");
    list_add_each(&rule->options, "--env", job->recipe->plan.environment);
    ADD(&rule->options, "--target", job->target);
    rule->inputs = job->link_inputs;
    rule->needs = list_copy(job->link_needs);
}

static void add_step(const Maker *maker, const RecipeStep *step)
{
    Rule rule = {
        .command = list_copy(step->argv), .inputs = list_unique(step->inputs), .outputs = step->outputs};
    if (step_is_frontend(step))
        shape_frontend(maker->job->recipe, maker->pipeline->launcher, step, &rule);
    else if (step->tool == TOOL_PTXAS)
        shape_ptxas(maker, step, &rule);
    else if (step->tool == TOOL_FATBINARY)
        shape_fatbinary(maker, step, &rule);
    else if (step->tool == TOOL_NVLINK)
        shape_nvlink(maker, step, &rule);
    else
        shape_host(maker, &rule);
    guard_inputs(maker, &rule, step->editable_inputs);
    list_add_each(&rule.options, "--scratch", step->scratch);
    ADD(&rule.options, "--tools",
        hash_name(str_concat(maker->job->recipe->plan.fingerprint,
                             files_fingerprint(LIST(rule.command.items[0])))));
    add(maker, rule);
    if (step->editable)
        add_guard(maker, step);
    add_listing(maker, step);
}

static void add_merge(const Maker *maker)
{
    const Recipe *recipe = maker->job->recipe;
    const char *host = UNIT_FILE(".host.o");
    const char *fatbin = UNIT_FILE(".fatbin");
    const char *assembly = UNIT_FILE(".fatbin-asm");
    const char *data = UNIT_FILE(".fatbin-data");
    const char *object = UNIT_FILE(".o");
    Rule rule = {STEP_MERGE, rule_label("MERGE", NULL), .inputs = LIST(host, fatbin),
                 .outputs = LIST(object)};
    ADD(&rule.options, "--module", MODULE_BLANK, "--fatbin", wrapper_kind(recipe), "--tools",
        recipe->plan.fingerprint);
    list_add_each(&rule.options, "--scratch", LIST(assembly, data));
    ADD(&rule.command, recipe->plan.assembler, assembly, "-o", data, THEN);
    ADD(&rule.command, recipe->plan.linker, "-r", host, data, "-o", layout_draft(object));
    add(maker, rule);
}

static void add_copy(const Maker *maker, const char *result)
{
    Rule rule = {STEP_COPY, str_concat("COPY ", path_name(maker->job->output)), .inputs = LIST(result),
                 .outputs = LIST(maker->job->output)};
    if (str_ends(result, ".ptx") && !maker->job->recipe->unknown) {
        guard_inputs(maker, &rule, rule.inputs);
        check_inputs(maker, &rule, rule.inputs);
    }
    add(maker, rule);
}

static bool add_whole(const Maker *maker, const char *output)
{
    const Job *job = maker->job;
    Rule rule = {job->source ? STEP_COMPILE : STEP_NVLINK,
                 rule_label("NVCC", NULL),
                 LIST("--tools", job->recipe->plan.fingerprint),
                 .inputs = job->source ? LIST(SOURCE_BLANK) : job->link_inputs,
                 .outputs = LIST(output),
                 .needs = list_copy(job->link_needs),
                 .heavy = true};
    if (!job->source)
        ADD(&rule.options, "--target", job->target);
    if (job->recipe->request.from_ptx)
        ADD(&rule.options, "--depfile", "none");
    guard_leftovers(maker, &rule);
    if (!recipe_whole_command(maker->pipeline->planner, job->recipe,
                              LIST(job->source ? SOURCE_BLANK : PLAN_INPUTS), layout_draft(output),
                              &rule.command))
        return false;
    add(maker, rule);
    return true;
}

bool pipeline_rules(const Pipeline *pipeline, const Job *job, const Particulars *particulars, Rules *rules)
{
    const Maker maker = {pipeline, job, particulars, rules};
    const Recipe *recipe = job->recipe;
    const char *result = recipe->result;
    if (recipe->unknown) {
        result = str_concat(UNIT_FILE(""), product_extension(recipe->request.product));
        if (!add_whole(&maker, result))
            return false;
    } else {
        EACH (step, recipe->steps)
            add_step(&maker, step);
        if (str_ends(result, ".host.o"))
            add_merge(&maker);
    }
    if (job->output)
        add_copy(&maker, result);
    return true;
}
