#include "model/unit/setup.h"

#include "base/arena.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "base/program.h"
#include "model/toolchain/device_flags.h"
#include "model/toolchain/recipe.h"

static const Bindings *bind(const Layout *layout, const Unit *unit, const char *folder, const char *seed)
{
    Bindings *bindings = NEW(Bindings);
    const char *stem = unit->source ? path_stem(unit->source) : "dlink";
    bindings->values[BLANK_SOURCE] = str_or(unit->source, unit->target);
    bindings->values[BLANK_SOURCE_PATH] = path_join(layout->root, bindings->values[BLANK_SOURCE]);
    bindings->values[BLANK_FOLDER] = folder;
    bindings->values[BLANK_STEM] = stem;
    bindings->values[BLANK_MODULE] = module_id_for(seed);
    return bindings;
}

static const char *why_frozen(const Recipe *recipe)
{
    if (recipe->unknown)
        return "plain nvcc compiles it, since its plan has a step that cuninja does not know";
    if (recipe->lto)
        return "under LTO the device link reads the LTO IR and ignores the PTX";
    return NULL;
}

static UnitFile filled(const Unit *unit, UnitFile file)
{
    file.path = pattern_fill(file.path, unit->gen.bindings);
    return file;
}

static void list_files(Unit *unit)
{
    const Product product = unit->gen.recipe->request.product;
    if (product == PRODUCT_OBJECT || product == PRODUCT_DEVICE_LINK)
        unit->object = filled(unit, recipe_file(unit->gen.recipe, FILE_OBJECT)).path;
    EACH (step, unit->gen.recipe->steps) {
        EACH (output, step->outputs) {
            if (output->role == FILE_COMPILED_PTX)
                PUSH(&unit->ptx, filled(unit, unit_file(FILE_EDITABLE_PTX, output->arch)));
            if (output->role == FILE_CUBIN)
                PUSH(&unit->cubins, filled(unit, *output));
        }
    }
}

static void list_calls(const UnitSetup *setup, Unit *unit)
{
    EACH (step, unit->gen.recipe->steps) {
        if (step->tool == TOOL_FATBINARY && unit->source)
            unit->fatbinary = pattern_fill_all(step->argv, unit->gen.bindings);
        const UnitFile *ptx = files_find(step->inputs, FILE_EDITABLE_PTX);
        const UnitFile *cubin = files_find(step->outputs, FILE_CUBIN);
        if (step->tool != TOOL_PTXAS || !ptx || !cubin)
            continue;
        const StrList files = LIST(ptx->path, "-o", layout_temporary(cubin->path));
        PtxasCall call = {cubin->arch, filled(unit, *ptx).path, filled(unit, *cubin).path,
                          LIST(str_or(setup->ptxas, step->argv.items[0])), path_folder(step->argv.items[0])};
        for (size_t i = 1; i < step->argv.count; i++)
            if (!list_has(files, step->argv.items[i]))
                ADD(&call.command, pattern_fill(step->argv.items[i], unit->gen.bindings));
        PUSH(&unit->ptxas, call);
    }
    Map assembled = {0};
    EACH (call, unit->ptxas)
        map_add(&assembled, call->ptx);
    const char *search = map_get(&unit->gen.recipe->plan.variables, "PATH");
    if (assembled.count < unit->ptx.count)
        unit->spare_ptxas = str_or(setup->ptxas, program_find("ptxas", str_or(search, "")));
}

void unit_list_cicc_calls(Unit *unit)
{
    EACH (step, unit->gen.recipe->steps)
        if (step->tool == TOOL_CICC)
            PUSH(&unit->cicc,
                 {step->arch, pattern_fill_all(step->preprocess, unit->gen.bindings),
                  pattern_fill_all(step->argv, unit->gen.bindings), unit->gen.recipe->plan.environment});
}

// Edits and pins from when the source was built another way must stop the build, not drop out of it.
static void find_leftovers(UnitSetup *setup, Unit *unit, const char *folder)
{
    StrList names = folder_names(folder);
    if (unit->use_pins) {
        list_extend(&names, folder_names(unit->pin_folder));
        EACH (pins, unit->gen.pin_folders)
            list_extend(&names, folder_names(*pins));
    }
    EACH (name, names) {
        const char *arch = stored_ptx_arch(*name);
        if (!arch || files_find_arch(unit->ptx, arch))
            continue;
        PUSH(&unit->gen.leftovers, unit_file(FILE_EDITABLE_PTX, arch));
        PUSH(&unit->ptx, filled(unit, LAST(unit->gen.leftovers)));
        if (file_exists(LAST(unit->ptx).path))
            ADD(&unit->gen.leftover_paths, LAST(unit->ptx).path);
    }
    list_extend(&setup->watched, unit->gen.leftover_paths);
}

static void find_pins(UnitSetup *setup, Unit *unit)
{
    glob_watch(unit->pin_folder, &setup->watched);
    EACH (folder, unit->gen.pin_folders)
        glob_watch(*folder, &setup->watched);
    const StrList roots = pin_roots(&setup->search, unit->source);
    EACH (root, roots)
        if (map_add(&setup->watched_roots, *root))
            glob_watch(path_local(setup->layout->root, path_join(*root, PINS_FOLDER)), &setup->watched);
    EACH (ptx, unit->ptx) {
        const StrList paths = unit_pins(&setup->search, unit, ptx->arch);
        EACH (path, paths)
            PUSH(&unit->gen.pins, {FILE_PIN, ptx->arch, *path});
    }
}

static const char *flags_of(UnitSetup *setup, const Unit *unit)
{
    const char *key = str_format("%s %s", unit->gen.recipe->id, path_folder(unit->source));
    if (!map_get(&setup->flags, key))
        map_put(&setup->flags, key, pin_flags(&setup->search, unit->source, device_flags(unit->gen.recipe)));
    return map_get(&setup->flags, key);
}

static bool check_plain_nvcc(UnitSetup *setup, const Unit *unit, const char *folder)
{
    if (map_add(&setup->announced, unit->gen.recipe->unknown))
        note("nvcc's plan has a step that cuninja does not know (%s): falling back to plain nvcc for %s and "
             "all that is built like it, with no PTX edits",
             unit->gen.recipe->unknown, unit->gen.bindings->values[BLANK_SOURCE]);
    return nvcc_carries_path(folder) && (!unit->source || nvcc_carries_path(unit->source));
}

static const char *format_1_folder(const Layout *layout, const Unit *unit)
{
    if (!unit->gen.part || !unit->own_target)
        return str_format(PINS_FOLDER "/%s/%s", unit->target, layout_source_name(layout, unit->source));
    return str_format("%s/" PINS_FOLDER "/%s/%s", unit->gen.part->folder, unit->own_target,
                      part_source_name(unit->gen.part, unit->source));
}

bool unit_set_up(UnitSetup *setup, Unit *unit, const char *folder, const char *module_seed)
{
    unit->gen.bindings = bind(setup->layout, unit, folder, module_seed);
    unit->module_id = unit->gen.bindings->values[BLANK_MODULE];
    unit->options = unit->gen.part ? unit->gen.part->options : "{}";
    if (unit->gen.part && part_is_subproject(unit->gen.part))
        unit->own_target = str_after(unit->target, unit->gen.part->prefix);
    unit->use_pins = setup->use_pins;
    unit->frozen = why_frozen(unit->gen.recipe);
    unit->relocatable = unit->gen.recipe->relocatable;
    list_files(unit);
    list_calls(setup, unit);
    if (unit->source) {
        unit->pin_folder = format_1_folder(setup->layout, unit);
        setup->search.layout = setup->layout;
        // The nvcc wrapper has no gen to notice a new ptx/, so its caller must look for each folder.
        if (!setup->layout->kind.has_rules)
            unit->gen.pin_folders = pin_folders(&setup->search, unit->source);
        else
            unit->gen.pin_folders = likely_pin_folders(&setup->search, unit->source);
        unit->flags = flags_of(setup, unit);
        if (unit->frozen)
            find_leftovers(setup, unit, folder);
        if (unit->use_pins && unit->ptx.count)
            find_pins(setup, unit);
        if (unit->gen.pins.count || !setup->layout->kind.has_rules)
            unit_list_cicc_calls(unit);
    }
    return !unit->gen.recipe->unknown || check_plain_nvcc(setup, unit, folder);
}
