#include "graph/pipeline.h"

#include "base/arena.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "graph/pipeline_rules.h"

static const Bindings *bind(const Layout *layout, const Job *job)
{
    Bindings *bindings = NEW(Bindings);
    const char *source = job->source ? job->source : "dlink";
    bindings->values[BLANK_SOURCE] = job->source ? job->source : job->target;
    bindings->values[BLANK_SOURCE_PATH] = path_join(layout->root, source);
    bindings->values[BLANK_FOLDER] = job->folder;
    bindings->values[BLANK_STEM] = path_stem(source);
    bindings->values[BLANK_MODULE] = module_id_for(job->module_seed, path_stem(source));
    return bindings;
}

static const char *why_frozen(const Recipe *recipe)
{
    if (recipe->unknown)
        return "whole nvcc compiles it, since its plan has a step that cuninja does not know";
    return recipe->lto ? "under LTO the device link reads the LTO IR and ignores the PTX" : NULL;
}

static bool has_arch(ArchFiles files, const char *arch)
{
    EACH (file, files)
        if (str_equal(file->arch, arch))
            return true;
    return false;
}

// Edits and pins from when the source was built another way must stop the build, not drop out of it.
static void add_leftovers(const Job *job, const Bindings *bindings, Unit *unit, Particulars *particulars)
{
    StrList names = folder_names(job->folder);
    if (unit->use_pins)
        list_extend(&names, folder_names(unit->pin_folder));
    EACH (name, names) {
        const char *stem = path_stem(*name);
        const char *arch = str_starts(stem, "compute_")
                               ? path_stem(stem)
                               : path_extension(stem) + (*path_extension(stem) != '\0');
        if (!str_ends(*name, ".ptx") || !str_starts(arch, "compute_") || has_arch(unit->ptx, arch))
            continue;
        ADD(&particulars->leftovers, str_format(UNIT_FILE(".%s.ptx"), arch));
        const char *path = pattern_fill(LAST(particulars->leftovers), bindings);
        PUSH(&unit->ptx, {arch, path});
        ADD(&particulars->leftover_files, file_exists(path) ? path : NULL);
    }
}

static Unit describe(const Pipeline *pipeline, const Job *job, const Bindings *bindings)
{
    const Recipe *recipe = job->recipe;
    const Product product = recipe->request.product;
    Unit unit = {.target = job->target,
                 .target_type = job->target_type,
                 .source = job->source,
                 .variant = job->variant,
                 .output = job->output,
                 .module_id = bindings->values[BLANK_MODULE],
                 .options = pipeline->options,
                 .frozen = why_frozen(recipe),
                 .relocatable = recipe->relocatable,
                 .use_pins = pipeline->use_pins};
    if (product == PRODUCT_OBJECT || product == PRODUCT_DEVICE_LINK)
        unit.object = pattern_fill(UNIT_FILE(".o"), bindings);
    if (job->source)
        unit.pin_folder = str_format(PINS_FOLDER "/%s/%s", job->target,
                                     layout_source_name(pipeline->graph->layout, job->source));
    EACH (step, recipe->steps) {
        if (recipe->unknown)
            break;
        if (step->editable)
            PUSH(&unit.ptx, {step->arch, pattern_fill(step->editable, bindings)});
        if (step_cubin(step))
            PUSH(&unit.cubins, {step->arch, pattern_fill(step_cubin(step), bindings)});
    }
    return unit;
}

static void find_pins(const Pipeline *pipeline, const Unit *unit, Particulars *particulars)
{
    StrList *watched = &pipeline->graph->watched;
    if (!unit->use_pins || !unit->ptx.count)
        return;
    if (!file_exists(unit->pin_folder)) {
        glob_watch(unit->pin_folder, watched);
        return;
    }
    ADD(watched, unit->pin_folder);
    EACH (ptx, unit->ptx) {
        const char *pin = unit_pin_path(unit, ptx->arch);
        if (file_exists(pin))
            map_put(&particulars->pins, str_format(UNIT_FILE(".%s.ptx"), ptx->arch), pin);
    }
}

static bool rules_for(Pipeline *pipeline, const Job *job, const Particulars *particulars, const Rules **rules)
{
    const bool shared =
        !particulars->pins.count && !particulars->leftovers.count && job->source && !job->output;
    *rules = shared ? map_get(&pipeline->rules, job->recipe->id) : NULL;
    if (*rules)
        return true;
    Rules *made = NEW(Rules);
    if (!pipeline_rules(pipeline, job, particulars, made))
        return false;
    if (shared)
        map_put(&pipeline->rules, job->recipe->id, made);
    *rules = made;
    return true;
}

static bool check_whole(Pipeline *pipeline, const Job *job)
{
    const char *unknown = job->recipe->unknown;
    if (!unknown)
        return true;
    if (map_add(&pipeline->announced, unknown))
        note("nvcc's plan has a step that cuninja does not know (%s): falling back to whole nvcc for %s and "
             "all "
             "that is built like it, with no PTX edits",
             unknown, job->source ? job->source : job->target);
    return nvcc_carries_path(job->folder) && (!job->source || nvcc_carries_path(job->source));
}

static void add_readers(const Edge *edge, Unit *unit)
{
    EACH (ptx, unit->ptx)
        if (list_has(edge->inputs, ptx->path) &&
            (edge->rule->kind == STEP_PTXAS || !has_arch(unit->readers, ptx->arch)))
            PUSH(&unit->readers, {ptx->arch, edge->outputs.items[0]});
}

bool pipeline_add(Pipeline *pipeline, const Job *job, JobFiles *files)
{
    const Bindings *bindings = bind(pipeline->graph->layout, job);
    *files = (JobFiles){.unit = describe(pipeline, job, bindings)};
    Particulars particulars = {0};
    if (files->unit.frozen && job->source)
        add_leftovers(job, bindings, &files->unit, &particulars);
    list_extend(&pipeline->graph->watched, particulars.leftover_files);
    find_pins(pipeline, &files->unit, &particulars);
    const Rules *rules = NULL;
    if (!check_whole(pipeline, job) || !rules_for(pipeline, job, &particulars, &rules))
        return false;
    EACH (rule, *rules) {
        Edge *edge = graph_add_edge(pipeline->graph, *rule, bindings);
        const StepKind kind = (*rule)->kind;
        const char *output = edge->outputs.items[0];
        if (kind == STEP_FRONTEND || kind == STEP_COMPILE || kind == STEP_NVLINK)
            edge->after = job->after;
        if (kind == STEP_HOST && files->unit.ptx.count + files->unit.cubins.count > 1)
            files->host_object = output;
        add_readers(edge, &files->unit);
        ADD(&files->fatbins, kind == STEP_FATBIN ? output : NULL);
        ADD(&files->listings, kind == STEP_SASS ? output : NULL);
    }
    files->result = files->unit.object ? files->unit.object : job->output;
    return true;
}
