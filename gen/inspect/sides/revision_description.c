// A revision of a project with a description: its own description, under the build folder's settings.
#include "inspect/sides/revision.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "inspect/sides/cubins.h"
#include "run/folder/generate.h"

static bool generate_copy(Revision *revision)
{
    const Snapshot *snapshot = &revision->snapshot;
    const BuildFolder *own = &revision->scope->workspace->folder;
    BuildFolder *folder = &revision->copy->folder;
    *folder = *own;
    folder->description = snapshot_path(snapshot, own->description);
    folder->through_link = NULL;
    if (!list_has(snapshot->files, own->description)) {
        note("%s has no %s, so the present one is used", snapshot->name, path_name(own->description));
        Bytes text;
        if (!file_load(own->description, &text) ||
            (file_link_target(folder->description) && !file_remove(folder->description)) ||
            !file_update(folder->description, text))
            return false;
    }
    const char *build = snapshot_path(snapshot, own->layout.build);
    folder->layout = layout_for_build(path_folder(folder->description), build);
    folder->defines = cJSON_Duplicate(own->defines, true);
    for (const cJSON *define = own->defines->child; define; define = define->next)
        if (cJSON_IsString(define) && !str_starts(define->string, "tools.") &&
            path_below(define->valuestring, snapshot->top))
            json_set_string(folder->defines, define->string, snapshot_path(snapshot, define->valuestring));
    revision->copy->start = folder->layout.root;
    const GenRequest request = {folder->description, .build = build};
    FOLDER_VISIT(visit, folder->layout.root);
    return visit.is_inside && build_folder_save(folder) && generate(&request, GEN_IF_NEEDED, folder) &&
           generate_units(folder, &revision->copy->units);
}

// All that decides a unit's cubins, but for the files that it reads.
static const char *commands_of(const Revision *revision, const Unit *unit)
{
    StrList words = {0};
    EACH (call, unit->cicc) {
        list_extend(&words, call->preprocess);
        list_extend(&words, call->command);
        list_extend(&words, call->environment);
    }
    EACH (call, unit->ptxas)
        list_extend(&words, call->command);
    ADD(&words, unit->module_id, unit->use_pins ? "pins" : "");
    return str_replace(list_join(words, "\n"), revision->snapshot.prefix, "");
}

static Map by_identity(Units units)
{
    Map map = {0};
    EACH (unit, units)
        map_put(&map, unit_identity(unit), unit);
    return map;
}

// Generated sources and headers can be compared only once the revision has made its own.
static bool build_generated(const Revision *revision, Units candidates)
{
    const Workspace *workspace = revision->scope->workspace;
    const Layout *layout = &revision->copy->folder.layout;
    FOLDER_VISIT(visit, layout->root);
    if (!visit.is_inside)
        return false;
    Map outputs = {0};
    const StrList names = file_lines(layout_in_state(layout, OUTPUTS_LIST));
    EACH (name, names)
        map_add(&outputs, path_join(layout->build, *name));
    StrList generated = {0};
    EACH (unit, candidates) {
        const StrList inputs = revision_inputs(workspace, unit);
        EACH (input, inputs) {
            const char *copy = snapshot_path(&revision->snapshot, *input);
            if (map_get(&outputs, copy))
                ADD(&generated, layout_path(layout, copy));
        }
    }
    return workspace_build(revision->copy, list_unique(generated));
}

bool revision_build_description(Revision *revision)
{
    const SideScope *scope = revision->scope;
    BuildFolder own = scope->workspace->folder;
    Units present = {0};
    if (!generate_units(&own, &present) || !generate_copy(revision))
        return false;
    const Map known = by_identity(present);
    const Map wanted = by_identity(scope->units);
    Units candidates = {0};
    SideScope differing = {revision->copy, .arch = scope->arch, .wants_links = scope->wants_links};
    EACH (unit, revision->copy->units) {
        const Unit *now = map_get(&known, unit_identity(unit));
        if (now ? !map_get(&wanted, unit_identity(unit)) : !scope->wants_removed)
            continue;
        PUSH(&differing.units, *unit);
        if (now && unit->cicc.count && str_equal(commands_of(revision, now), commands_of(revision, unit)))
            PUSH(&candidates, *now);
    }
    if (!build_generated(revision, candidates))
        return false;
    EACH (unit, candidates)
        if (revision_has_same_files(revision, unit))
            map_add(&revision->same, unit_identity(unit));
    const SideCubins cubins = cubins_list(&differing);
    EACH (cubin, cubins)
        if (!map_get(&revision->same, unit_identity(cubin->unit)))
            PUSH(&revision->made, *cubin);
    FOLDER_VISIT(copy, revision->copy->folder.layout.root);
    return copy.is_inside && cubins_build(revision->copy, revision->made);
}
