// Which functions of the selected files --kernel, a header or a pin stands for.
#include "workspace/selection.h"

#include "base/arena.h"
#include "base/file.h"
#include "formats/ptx/module_id.h"
#include "formats/ptx/token.h"

// Also among the functions that only an edit or a pin still has.
static NameMatch match_in_file(const Selection *selection, const Unit *unit, const UnitFile *ptx)
{
    StrList paths = unit_pins(&(PinSearch){.layout = selection->search.layout}, unit, ptx->arch);
    const size_t pin_count = paths.count;
    ADD(&paths, compiled_ptx_path(ptx->path), ptx->path);
    NameMatch best = MATCH_NONE;
    for (size_t i = 0; i < paths.count; i++) {
        ArenaMark *mark = arena_mark();
        const char *text = text_from_any_editor(str_or(file_text(paths.items[i]), ""));
        const PtxModule *module =
            ptx_parse(ptx->path, i < pin_count ? with_module_id(text, unit->module_id) : text);
        StrList names = {0};
        if (module)
            EACH (item, module->items)
                if (!item->is_generated && item->kind != ITEM_DEBUG)
                    ADD(&names, key_symbol(item->key));
        const NameMatch match = names_match(names, selection->query->kernel);
        arena_release(mark);
        if (match > best)
            best = match;
    }
    return best;
}

bool selection_has_kernel(const Selection *selection, const Selected *selected)
{
    return !selection->query->kernel ||
           match_in_file(selection, selected->unit, &selected->ptx) == selection->match;
}

static void match_orphan(Selection *selection, const Orphan *orphan)
{
    const Changes changes = orphan_changes(selection->search.layout, orphan);
    EACH (change, changes) {
        const NameMatch match = name_match(key_symbol(change->key), selection->query->kernel);
        if (match > selection->match)
            selection->match = match;
    }
}

bool selection_match_kernel(Selection *selection, Orphans orphans)
{
    const Query *query = selection->query;
    if (!query->kernel)
        return true;
    selection->match = MATCH_NONE;
    // An exact match wins even where there is nothing to do for it.
    EACH (unit, selection->workspace.units) {
        EACH (ptx, unit->ptx) {
            if (!unit_is_wanted(query, unit) || !arch_is_wanted(query, ptx->arch) ||
                !selection_names_file(selection, unit, ptx))
                continue;
            const NameMatch match = match_in_file(selection, unit, ptx);
            if (match > selection->match)
                selection->match = match;
        }
    }
    EACH (orphan, orphans)
        match_orphan(selection, orphan);
    return selection->match != MATCH_NONE ||
           fail("no function is called \"%s\", or has that in its name", query->kernel) ||
           hint("after a build, `cuninja report` lists the kernels");
}

bool selection_is_by_function(const Selection *selection)
{
    return selection->query->kernel || selection->header;
}

bool selection_chooses(const Selection *selection, const char *symbol)
{
    const char *wanted = selection->query->kernel;
    if (wanted)
        return name_match(symbol, wanted) >= selection->match;
    return !selection->header || text_defines(selection->header, symbol);
}

static bool fits_operand(const Selection *selection, const Change *change)
{
    if (!selection->names_pin)
        return true;
    if (change->pin)
        return selection_is_operand(selection, change->pin->path);
    return map_get(&selection->pinned_keys, with_module_id(change->key, NEUTRAL_MODULE_ID));
}

Changes selection_filter(const Selection *selection, Changes changes)
{
    Changes chosen = {0};
    EACH (change, changes)
        if (fits_operand(selection, change) && selection_chooses(selection, key_symbol(change->key)))
            changes_add(&chosen, change);
    return chosen;
}

static Changes choose(const void *selection, Changes changes)
{
    return selection_filter(selection, changes);
}

ChangeFilter selection_as_filter(const Selection *selection)
{
    return (ChangeFilter){choose, selection};
}

bool selection_open_touched(const Query *query, Selection *selection)
{
    if (!selection_open(query, selection) || !selection_require(selection))
        return false;
    selection_keep_touched(selection);
    return selection_refresh(selection) && selection_match_kernel(selection, (Orphans){0});
}

bool selection_paths(const Query *query, StrList *paths)
{
    Selection selection;
    if (!selection_open(query, &selection) || !selection_require(&selection) ||
        !selection_drop_frozen(&selection))
        return false;
    StrList missing = {0};
    EACH (selected, selection.files)
        if (!file_exists(selected->ptx.path))
            ADD(&missing, selected->ptx.path);
    if (!workspace_build(&selection.workspace, missing) || !selection_match_kernel(&selection, (Orphans){0}))
        return false;
    selection_drop_dead_outputs(&selection);
    EACH (selected, selection.files)
        if (selection_has_kernel(&selection, selected))
            ADD(paths, workspace_shown(&selection.workspace, selected->ptx.path));
    return true;
}
