#include "rules/graph/pipeline.h"

#include "base/arena.h"
#include "base/hash.h"
#include "base/path.h"
#include "model/toolchain/side_files.h"

typedef VEC(const Rule *) Rules;

typedef struct {
    const Pipeline *pipeline;
    const Unit *unit;
    const Recipe *recipe;
    Rules *rules;
    const char *label_ending;
} RuleWriter;

// "CUBIN k.cu sm_90"
static const char *label(const char *action, const char *arch)
{
    if (arch)
        return str_format("%s " SOURCE_BLANK " %s", action, arch);
    return str_concat(action, " " SOURCE_BLANK);
}

static void add(const RuleWriter *writer, Rule rule)
{
    rule.label = str_concat(rule.label, writer->label_ending);
    PUSH(writer->rules, graph_add_rule(writer->pipeline->graph, rule));
}

static void add_pin(const RuleWriter *writer, Rule *rule, const UnitFile *editable)
{
    const Unit *unit = writer->unit;
    StrList pins = {0};
    EACH (pin, unit->gen.pins)
        if (str_equal(pin->arch, editable->arch))
            ADD(&pins, pin->path);
    if (!pins.count)
        return;
    list_extend(&rule->needs, pins);
    ADD(&pins, unit->options, unit->flags, rule->step.ptx.pinned);
    rule->step.ptx.pinned = hash_name(hash_list(pins));
}

// Every reader of editable PTX runs the guard itself: time stamps alone could carry a stale edit past the
// guard's edge.
static void guard_file(const RuleWriter *writer, Rule *rule, const UnitFile *editable)
{
    list_add_unique(&rule->step.ptx.editable, editable->path);
    ADD(&rule->needs, compiled_ptx_path(editable->path));
    add_pin(writer, rule, editable);
}

// Where a plan keeps PTX that none of its ptxas steps reads, a mistake in an edit would show only at run
// time.
static void check_file(const RuleWriter *writer, Rule *rule, const UnitFile *editable)
{
    bool checked = false;
    EACH (step, writer->recipe->steps) {
        if (step->tool != TOOL_PTXAS || !files_find_arch(step->inputs, editable->arch))
            continue;
        checked = true;
        list_extend(&rule->needs, files_paths_of(step->outputs, FILE_CHECK_MARK));
    }
    if (checked)
        return;
    ADD(&rule->step.ptx.unchecked, editable->path);
    rule->step.environment = writer->recipe->plan.environment;
}

static void guard_leftovers(const RuleWriter *writer, Rule *rule)
{
    list_extend(&rule->needs, writer->unit->gen.leftover_paths);
    EACH (leftover, writer->unit->gen.leftovers) {
        ADD(&rule->step.ptx.leftovers, leftover->path);
        add_pin(writer, rule, leftover);
    }
}

static void add_guard(const RuleWriter *writer, const char *arch)
{
    const UnitFile editable = unit_file(FILE_EDITABLE_PTX, arch);
    Rule rule = {{STEP_GUARD, .outputs = LIST(editable.path)}, label("GUARD", arch), .protected = true};
    guard_file(writer, &rule, &editable);
    add(writer, rule);
}

static void add_listing(const RuleWriter *writer, const UnitFile *cubin)
{
    const Step step = {STEP_SASS, .inputs = LIST(cubin->path), .outputs = LIST(listing_path(cubin->path)),
                       .environment = writer->recipe->plan.environment};
    add(writer, (Rule){step, .label = label("SASS", cubin->arch)});
}

// NULL if the host compiler has no side files that the nvcc wrapper's caller could look for.
static const char *callers_file(const Unit *unit, StrList command, const char *output)
{
    if (!unit->call.output || !flags_have_side_files(command))
        return NULL;
    if (!unit->call.is_linked_at_once)
        return unit->call.output;
    // nvcc's object is a temporary one then, and so is all that is named after it.
    return flags_for_depfile(command).path ? layout_temporary(output) : NULL;
}

// Each run of the host compiler overwrites the depfile that its flags name.
static bool runs_host_compiler_last(const Recipe *recipe, const RecipeStep *step)
{
    for (const RecipeStep *later = &LAST(recipe->steps); later > step; later--)
        if (later->preprocess.count || later->tool == TOOL_HOST_COMPILER)
            return false;
    return recipe->request.product != PRODUCT_OBJECT;
}

static void shape_frontend(const RuleWriter *writer, const RecipeStep *planned, Rule *rule)
{
    const Recipe *recipe = writer->recipe;
    const UnitFile *stub = files_find(planned->outputs, FILE_STUB);
    Step *step = &rule->step;
    step->kind = STEP_FRONTEND;
    step->frontend.module = MODULE_BLANK;
    step->frontend.preprocess = list_copy(planned->preprocess);
    step->frontend.stub = stub ? stub->path : NULL;
    step->environment = list_copy(recipe->plan.environment);
    step->reads = writer->unit->gen.reads;
    if (writer->unit->call.output && runs_host_compiler_last(recipe, planned))
        step->callers_file = flags_for_depfile(planned->preprocess).path;
    rule->heavy = true;
    if (planned->tool == TOOL_CUDAFE) {
        rule->label = label("CUDAFE", NULL);
        return;
    }
    rule->label = label("PTX", planned->arch);
    // sccache loses the output of an LTO compile, and knows no cudafe++.
    if (recipe->lto || recipe->request.product == PRODUCT_OPTIXIR)
        return;
    step->launcher = writer->pipeline->launcher;
    // Under -g the preprocessor names the working folder, which no other checkout shares.
    if (step->launcher && !list_has(planned->argv, SOURCE_PATH_BLANK) && list_has(planned->preprocess, "-g"))
        ADD(&step->frontend.preprocess, "-fno-working-directory");
}

static void shape_ptxas(const RuleWriter *writer, const RecipeStep *planned, Rule *rule)
{
    const Pipeline *pipeline = writer->pipeline;
    Step *step = &rule->step;
    step->kind = STEP_PTXAS;
    step->reads = writer->unit->gen.reads;
    step->ptxas.only_checks = !files_find(planned->outputs, FILE_CUBIN);
    rule->label = label(step->ptxas.only_checks ? "CHECK" : "CUBIN", planned->arch);
    rule->heavy = true;
    if (!step->ptxas.only_checks)
        step->launcher = pipeline->launcher;
    if (pipeline->ptxas) {
        step->command.items[0] = pipeline->ptxas;
        step->tools = str_concat(step->tools, pipeline->ptxas_fingerprint);
    }
}

static void shape_fatbinary(const RuleWriter *writer, const RecipeStep *planned, Rule *rule)
{
    rule->step.kind = STEP_FATBIN;
    rule->label = label("FATBIN", NULL);
    guard_leftovers(writer, rule);
    EACH (input, planned->inputs)
        if (input->role == FILE_EDITABLE_PTX)
            check_file(writer, rule, input);
}

static FatbinKind fatbin_kind(const Recipe *recipe)
{
    if (recipe->request.product == PRODUCT_DEVICE_LINK)
        return FATBIN_LINKED;
    return recipe->relocatable ? FATBIN_RELOCATABLE : FATBIN_WHOLE;
}

static void shape_host(const RuleWriter *writer, const RecipeStep *planned, Rule *rule)
{
    Step *step = &rule->step;
    step->kind = STEP_HOST;
    step->host.module = MODULE_BLANK;
    step->host.fatbin = fatbin_kind(writer->recipe);
    step->launcher = writer->pipeline->launcher;
    step->reads = writer->unit->gen.reads;
    step->callers_file = callers_file(writer->unit, planned->argv, step->outputs.items[0]);
    // The stub is ready last, so a depth-first Make starts its cicc first.
    step->inputs = files_paths_of(planned->inputs, FILE_STUB);
    EACH (input, planned->inputs)
        list_add_unique(&step->inputs, input->path);
    rule->label = label("HOST", NULL);
    rule->heavy = true;
}

static void shape_nvlink(const RuleWriter *writer, Rule *rule)
{
    Step *step = &rule->step;
    step->kind = STEP_NVLINK;
    step->nvlink.target = writer->unit->target;
    step->nvlink.has_plain_objects = writer->unit->dlink.has_plain_objects;
    step->inputs = writer->unit->dlink.inputs;
    step->reads = writer->unit->gen.reads;
    rule->needs = list_copy(writer->unit->dlink.needs);
}

static void add_step(const RuleWriter *writer, const RecipeStep *planned)
{
    Rule rule = {.step = {.command = list_copy(planned->argv),
                          .inputs = files_paths(planned->inputs),
                          .outputs = files_paths(planned->outputs),
                          .scratch = planned->scratch,
                          .tools = writer->recipe->plan.fingerprint}};
    switch (planned->tool) {
    case TOOL_CICC:
    case TOOL_CUDAFE:
        shape_frontend(writer, planned, &rule);
        break;
    case TOOL_PTXAS:
        shape_ptxas(writer, planned, &rule);
        break;
    case TOOL_FATBINARY:
        shape_fatbinary(writer, planned, &rule);
        break;
    case TOOL_NVLINK:
        shape_nvlink(writer, &rule);
        rule.step.environment = writer->recipe->plan.environment;
        rule.label = label("DLINK", planned->arch);
        rule.heavy = list_has(planned->argv, "-dlto");
        break;
    default:
        shape_host(writer, planned, &rule);
    }
    EACH (input, planned->inputs)
        if (input->role == FILE_EDITABLE_PTX)
            guard_file(writer, &rule, input);
    add(writer, rule);
    EACH (output, planned->outputs) {
        if (output->role == FILE_COMPILED_PTX)
            add_guard(writer, output->arch);
        if (output->role == FILE_CUBIN)
            add_listing(writer, output);
    }
}

static void add_partial_link(const RuleWriter *writer)
{
    const Plan *plan = &writer->recipe->plan;
    const char *host = recipe_file(writer->recipe, FILE_HOST_OBJECT).path;
    const char *object = recipe_file(writer->recipe, FILE_OBJECT).path;
    const char *assembly = UNIT_FILE(".fatbin-asm");
    const char *data = UNIT_FILE(".fatbin-data");
    const Step step = {
        STEP_PARTIAL_LINK,
        LIST(plan->linker, "-r", host, data, "-o", layout_temporary(object)),
        .inputs = LIST(host, unit_file(FILE_FATBIN, NULL).path),
        .outputs = LIST(object),
        .scratch = LIST(assembly, data),
        .tools = plan->fingerprint,
        .partial_link = {fatbin_kind(writer->recipe), LIST(plan->assembler, assembly, "-o", data)}};
    add(writer, (Rule){step, .label = label("OBJECT", NULL)});
}

static void add_copy(const RuleWriter *writer)
{
    const UnitFile *result = &writer->recipe->result;
    Rule rule = {{STEP_COPY, .inputs = LIST(result->path), .outputs = LIST(writer->unit->output)},
                 .label = str_concat("COPY ", path_name(writer->unit->output))};
    if (result->role == FILE_EDITABLE_PTX) {
        guard_file(writer, &rule, result);
        check_file(writer, &rule, result);
    }
    add(writer, rule);
}

static void add_plain_nvcc(const RuleWriter *writer)
{
    const Recipe *recipe = writer->recipe;
    Rule rule = {{STEP_COMPILE, recipe->plain_command, LIST(SOURCE_BLANK), LIST(recipe->result.path),
                  .reads = writer->unit->gen.reads, .tools = recipe->plan.fingerprint},
                 label("NVCC", NULL),
                 .heavy = true};
    if (writer->unit->source) {
        const PlanStep *host = plan_host_step(&recipe->plan);
        rule.step.compile.has_no_headers = recipe->request.from_ptx;
        if (host && !recipe->request.from_ptx)
            rule.step.callers_file = callers_file(writer->unit, host->argv, recipe->result.path);
    } else {
        shape_nvlink(writer, &rule);
        rule.step.nvlink.is_plain_nvcc = true;
    }
    guard_leftovers(writer, &rule);
    add(writer, rule);
}

static const Rules *make_rules(const Pipeline *pipeline, const Unit *unit, const char *label_ending)
{
    const RuleWriter writer = {pipeline, unit, unit->gen.recipe, NEW(Rules), label_ending};
    if (unit->gen.recipe->unknown)
        add_plain_nvcc(&writer);
    EACH (step, unit->gen.recipe->steps)
        add_step(&writer, step);
    if (unit->gen.recipe->result.role == FILE_HOST_OBJECT)
        add_partial_link(&writer);
    if (unit->output)
        add_copy(&writer);
    return writer.rules;
}

static const Rules *rules_for(Pipeline *pipeline, const Unit *unit, const char *label_ending)
{
    const bool is_special = unit->gen.pins.count || unit->gen.leftovers.count || unit->output ||
                            unit->call.output || !unit->source;
    if (is_special)
        return make_rules(pipeline, unit, label_ending);
    const char *key = unit->gen.recipe->id;
    if (unit->gen.reads.count || *label_ending)
        key = str_format("%s%s%s", key, hash_list(unit->gen.reads), label_ending);
    if (!map_get(&pipeline->rules, key))
        map_put(&pipeline->rules, key, make_rules(pipeline, unit, label_ending));
    return map_get(&pipeline->rules, key);
}

UnitOutputs pipeline_add(Pipeline *pipeline, const Unit *unit, StrList after, const char *label_ending)
{
    UnitOutputs outputs = {0};
    const Rules *rules = rules_for(pipeline, unit, label_ending);
    EACH (rule, *rules) {
        Edge *edge = graph_add_edge(pipeline->graph, *rule, unit->gen.bindings);
        const StepKind kind = (*rule)->step.kind;
        const char *output = edge->outputs.items[0];
        if (kind == STEP_FRONTEND || kind == STEP_COMPILE || kind == STEP_NVLINK)
            edge->after = after;
        if (kind == STEP_HOST && unit->ptx.count + unit->cubins.count > 1)
            outputs.host_object = output;
        if (kind == STEP_FATBIN)
            ADD(&outputs.fatbins, output);
        if (kind == STEP_SASS)
            ADD(&outputs.listings, output);
    }
    return outputs;
}
