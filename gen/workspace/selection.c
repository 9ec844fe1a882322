#include "workspace/selection.h"

#include "adopt/wrapper/wrapper.h"
#include "base/arena.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "edits/guard/guard.h"
#include "edits/guard/hints.h"
#include "edits/pins/pin_files.h"
#include "formats/ptx/module_id.h"
#include "model/project/sources.h"
#include "model/toolchain/names.h"
#include "rules/fresh/record.h"

bool selection_is_operand(const Selection *selection, const char *path)
{
    return str_equal(path_name(path), path_name(selection->operand)) &&
           str_equal(path_real(path), selection->operand);
}

static void read_named_pin(Selection *selection)
{
    const Pin *pin = pin_read(selection->operand, NEUTRAL_MODULE_ID);
    selection->names_pin = true;
    if (pin)
        EACH (change, pin->changes)
            map_add(&selection->pinned_keys, change->key);
}

// A target's own name may hold a wildcard.
static bool target_is_wanted(const Query *query, const char *target)
{
    return !query->target || str_equal(query->target, target) || glob_matches(query->target, target);
}

bool unit_is_wanted(const Query *query, const Unit *unit)
{
    return unit->source && target_is_wanted(query, unit->target) &&
           (!query->variant || str_equal(query->variant, unit->variant));
}

static const char *compilers_record(const Selection *selection, const UnitFile *ptx)
{
    return layout_record(selection->search.layout, compiled_ptx_path(ptx->path));
}

static bool includes_operand(const Selection *selection, const UnitFile *ptx)
{
    ArenaMark *mark = arena_mark();
    const Record record = record_read(compilers_record(selection, ptx));
    bool includes = false;
    EACH (seen, record.seen)
        if ((seen->kind == SEEN_HEADER || seen->kind == SEEN_INPUT) &&
            selection_is_operand(selection, seen->name))
            includes = true;
    arena_release(mark);
    return includes;
}

// Only a compile tells what includes a header.
static bool compile_unknown_files(const Selection *selection)
{
    StrList paths = {0};
    EACH (unit, selection->workspace.units)
        EACH (ptx, unit->ptx)
            if (unit_is_wanted(selection->query, unit) && !unit->frozen &&
                arch_is_wanted(selection->query, ptx->arch) && !file_exists(compilers_record(selection, ptx)))
                ADD(&paths, compiled_ptx_path(ptx->path));
    return workspace_build(&selection->workspace, paths);
}

static bool is_header(const Selection *selection)
{
    EACH (unit, selection->workspace.units)
        if (unit->source && selection_is_operand(selection, unit->source))
            return false;
    return source_is_header(selection->operand) || source_language(selection->operand) == LANGUAGE_CUDA;
}

bool selection_names_file(Selection *selection, const Unit *unit, const UnitFile *ptx)
{
    if (!selection->operand || selection_is_operand(selection, ptx->path))
        return true;
    if (selection->header)
        return includes_operand(selection, ptx);
    if (!str_ends(selection->operand, ".ptx") || str_ends(unit->source, ".ptx"))
        return str_equal(path_real(unit->source), selection->operand);
    const StrList pins = unit_pins(&selection->search, unit, ptx->arch);
    EACH (pin, pins) {
        if (!selection_is_operand(selection, *pin))
            continue;
        if (!selection->names_pin)
            read_named_pin(selection);
        return true;
    }
    return false;
}

// Where a source has variants, --target alone means its plain compile.
static void drop_variants(Selection *selection)
{
    size_t count = 0;
    EACH (selected, selection->files)
        if (!selected->unit->variant)
            count++;
    if (!count)
        return;
    count = 0;
    EACH (selected, selection->files)
        if (!selected->unit->variant)
            selection->files.items[count++] = *selected;
    selection->files.count = count;
}

bool selection_open(const Query *query, Selection *selection)
{
    *selection = (Selection){.query = query};
    Workspace *workspace = &selection->workspace;
    if (!workspace_open(query, true, workspace))
        return false;
    selection->search.layout = &workspace->folder.layout;
    if (query->source) {
        const char *written = query->source;
        const char *from_start = path_join(workspace->start, written);
        selection->operand =
            path_real(file_exists(from_start) || !file_exists(written) ? from_start : written);
        if (is_header(selection))
            selection->header = file_text(selection->operand);
    }
    if (selection->header && !compile_unknown_files(selection))
        return false;
    StrList targets = {0};
    EACH (unit, workspace->units) {
        ADD(&targets, unit->target);
        // The nvcc wrapper keeps the units of sources that have gone.
        if (!unit_is_wanted(query, unit) ||
            (!workspace->folder.layout.kind.knows_all_sources && !file_exists(unit->source)))
            continue;
        EACH (ptx, unit->ptx)
            if (arch_is_wanted(query, ptx->arch) && selection_names_file(selection, unit, ptx))
                PUSH(&selection->files, {unit, *ptx});
    }
    if (query->changes_files && query->target && selection->operand)
        drop_variants(selection);
    EACH (target, targets)
        if (target_is_wanted(query, *target))
            return true;
    return !query->target || fail("there is no target \"%s\" with CUDA sources", query->target) ||
           hint_nearest(list_unique(targets), query->target);
}

static bool refuse_unit(const Query *query, const char *source, const Unit *unit)
{
    if (unit->frozen)
        return fail("the PTX of %s cannot be edited: %s", source, unit->frozen);
    StrList known = {0};
    EACH (ptx, unit->ptx)
        ADD(&known, ptx->arch);
    if (query->arch)
        fail("%s has no editable PTX for the architecture %s", source, query->arch);
    else
        fail("%s has no editable PTX", source);
    return hint("it has: %s", known.count ? list_join(known, ", ") : "none");
}

bool selection_require(const Selection *selection)
{
    const Query *query = selection->query;
    if (selection->files.count || !selection->operand)
        return true;
    const char *source = query->source;
    StrList known = {0};
    EACH (unit, selection->workspace.units) {
        ADD(&known, unit->source);
        if (unit_is_wanted(query, unit) && str_equal(path_real(unit->source), selection->operand))
            return refuse_unit(query, source, unit);
    }
    const char *whole = query->target ? str_format("target \"%s\"", query->target) : "this build";
    if (query->variant)
        return fail("%s is no CUDA source of %s with the variant \"%s\"", source, whole, query->variant);
    if (source_is_header(source) && selection->header)
        return fail("no CUDA source of %s included %s when it was last compiled", whole, source);
    fail("%s is no CUDA source of %s", source, whole);
    return !query->target && hint_nearest(list_unique(known), source);
}

void selection_keep_touched(Selection *selection)
{
    size_t count = 0;
    EACH (selected, selection->files)
        if (unit_pins(&selection->search, selected->unit, selected->ptx.arch).count ||
            !store_is_pristine(selection->search.layout, selected->ptx.path))
            selection->files.items[count++] = *selected;
    selection->files.count = count;
}

bool selection_drop_frozen(Selection *selection)
{
    const Unit *frozen = NULL;
    size_t count = 0;
    EACH (selected, selection->files) {
        if (selected->unit->frozen)
            frozen = selected->unit;
        else
            selection->files.items[count++] = *selected;
    }
    selection->files.count = count;
    return count || !frozen || fail("the PTX of %s cannot be edited: %s", frozen->source, frozen->frozen);
}

void selection_drop_dead_outputs(Selection *selection)
{
    Map live = {0};
    EACH (selected, selection->files)
        if (selected->unit->call.output && file_exists(selected->unit->call.output))
            map_add(&live, selected->unit->source);
    size_t count = 0;
    EACH (selected, selection->files) {
        const Unit *unit = selected->unit;
        if (!map_get(&live, unit->source) || !unit->call.output || file_exists(unit->call.output))
            selection->files.items[count++] = *selected;
    }
    selection->files.count = count;
}

bool selection_refresh(const Selection *selection)
{
    const Workspace *workspace = &selection->workspace;
    StrList compiled = {0};
    Map called = {0};
    EACH (selected, selection->files) {
        const Unit *unit = selected->unit;
        if (unit->frozen)
            continue;
        ADD(&compiled, compiled_ptx_path(selected->ptx.path));
        if (!workspace->folder.layout.kind.has_rules && map_add(&called, unit->target) &&
            !wrapper_refresh(&workspace->folder.layout, unit))
            return false;
    }
    return workspace_build(workspace, compiled);
}

static bool names_orphan(const Selection *selection, const Orphan *orphan)
{
    const Query *query = selection->query;
    if (query->target || !arch_is_wanted(query, str_or(orphan->arch, "")))
        return false;
    return !selection->operand || selection_is_operand(selection, orphan->path) ||
           (orphan->source && selection_is_operand(selection, orphan->source));
}

OrphanSearch selection_orphans(const Selection *selection)
{
    const OrphanSearch all = orphans_find(selection->search.layout, selection->workspace.units, true);
    OrphanSearch named = {0};
    EACH (orphan, all.orphans)
        if (names_orphan(selection, orphan))
            PUSH(&named.orphans, *orphan);
    EACH (spare, all.spares)
        if (names_orphan(selection, spare))
            PUSH(&named.spares, *spare);
    return named;
}

bool selection_each(const Selection *selection, FileAction *action, void *context)
{
    EACH (selected, selection->files) {
        Editable editable;
        const bool ok = editable_open(selection->search.layout, selected->ptx.path, false, &editable) &&
                        editable_describe(&editable, selected->unit) && action(selection, &editable, context);
        store_close(&editable.store);
        if (!ok)
            return false;
    }
    return true;
}

bool selection_shares_source(const Selection *selection, const Unit *unit)
{
    size_t count = 0;
    EACH (other, selection->workspace.units)
        if (str_equal(other->source, unit->source))
            count++;
    return count > 1;
}

bool settle_if_possible(Editable *editable)
{
    if (!editable_reopen(editable))
        return false;
    if (editable->compiled && !guard_open_file(editable))
        note("the next build will still stop; `%s` says why",
             ptx_command(editable->store.layout, LIST("status")));
    return file_touch(editable->store.path);
}
