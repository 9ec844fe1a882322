// What is said of an orphan.
#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"
#include "edits/guard/hints.h"
#include "edits/pins/orphans.h"
#include "formats/ptx/kernel_name.h"
#include "formats/ptx/module_id.h"
#include "model/toolchain/names.h"

#include <string.h>

Changes orphan_changes(const Layout *layout, const Orphan *orphan)
{
    Changes changes = {0};
    if (orphan->pin)
        changes = pin_subjects(orphan->pin);
    else if (orphan->is_edit)
        orphan_edits(layout, orphan->path, NEUTRAL_MODULE_ID, &changes);
    return changes;
}

const char *orphan_title(const Layout *layout, const Orphan *orphan)
{
    const char *kind = orphan->is_edit ? "the hand edit" : "the pin";
    const StrList titles = changes_titles(orphan_changes(layout, orphan));
    if (!titles.count)
        return str_format("%s in %s", kind, orphan->path);
    return str_format("%s of %s in %s", kind, list_join(titles, ", "), orphan->path);
}

// Its own source is the likeliest heir, and then one of the same name in another folder.
typedef enum { SAME_SOURCE, SAME_FILE_NAME, ANY_SOURCE, KINSHIP_COUNT } Kinship;

// Before its first compile, only the source can tell. One of another name may merely call the function.
static bool makes(const Unit *unit, const UnitFile *ptx, const char *symbol, Kinship kinship)
{
    ArenaMark *mark = arena_mark();
    const char *compiled = str_or(file_text(compiled_ptx_path(ptx->path)), file_text(ptx->path));
    bool found = false;
    if (compiled)
        found = strstr(compiled, str_concat(with_module_id(symbol, unit->module_id), "("));
    else if (kinship == ANY_SOURCE)
        found = text_defines(str_or(file_text(unit->source), ""), symbol);
    else
        found = strstr(str_or(file_text(unit->source), ""), plain_name(symbol));
    arena_release(mark);
    return found;
}

static bool is_kin(const Unit *unit, const Orphan *orphan, Kinship kinship)
{
    if (kinship == ANY_SOURCE)
        return true;
    if (!orphan->source || !str_equal(path_name(unit->source), path_name(orphan->source)))
        return false;
    return kinship == SAME_FILE_NAME || str_equal(path_real(unit->source), path_real(orphan->source));
}

// The nvcc wrapper's output that is gone may never be made again.
static Units live_ones_first(Units units)
{
    Units sorted = {0};
    Units dead = {0};
    EACH (unit, units) {
        if (unit->call.output && !file_exists(unit->call.output))
            PUSH(&dead, *unit);
        else
            PUSH(&sorted, *unit);
    }
    EACH (unit, dead)
        PUSH(&sorted, *unit);
    return sorted;
}

// The compiles that a pin is restricted to. They are the first choice, so that it stays with its target.
static Units own_units(Units units, const Pin *pin)
{
    Units own = {0};
    EACH (unit, units)
        if (pin && pin->target && pin_is_for(pin, unit))
            PUSH(&own, *unit);
    return own;
}

static const Unit *find_heir(Units all, const Orphan *orphan, const char *symbol, const UnitFile **ptx)
{
    const Units units = live_ones_first(all);
    for (Kinship kinship = 0; kinship < KINSHIP_COUNT; kinship++) {
        EACH (unit, units) {
            if (!unit->ptx.count || unit->frozen || !is_kin(unit, orphan, kinship))
                continue;
            *ptx = files_find_arch(unit->ptx, str_or(orphan->arch, ""));
            if (!*ptx)
                *ptx = &LAST(unit->ptx);
            if (file_exists(unit->source) && makes(unit, *ptx, symbol, kinship))
                return unit;
        }
    }
    return NULL;
}

// Before the first compile, only the mangled name is sure to mean no other function.
static const char *name_in(const UnitFile *ptx, const char *symbol)
{
    ArenaMark *mark = arena_mark();
    const char *text = file_text(compiled_ptx_path(ptx->path));
    const PtxModule *compiled = text ? ptx_parse(ptx->path, text) : NULL;
    const char *name = compiled ? distinct_name(symbol, ptx_functions(compiled)) : symbol;
    arena_keep(mark);
    name = str_duplicate(name);
    arena_release(mark);
    return name;
}

static const Change *first_function(Changes changes)
{
    EACH (change, changes)
        if (change_is_kernel(change))
            return change;
    return changes.items;
}

StrList orphan_fixes(const Layout *layout, Units units, const Orphan *orphan)
{
    StrList fixes = {0};
    const Change *change = first_function(orphan_changes(layout, orphan));
    const UnitFile *ptx = NULL;
    const Unit *heir = NULL;
    if (change)
        heir = find_heir(own_units(units, orphan->pin), orphan, key_symbol(change->key), &ptx);
    if (change && !heir)
        heir = find_heir(units, orphan, key_symbol(change->key), &ptx);
    if (heir) {
        const char *symbol = NULL;
        if (orphan->pin && orphan->pin->key)
            symbol = name_in(ptx, with_module_id(key_symbol(change->key), heir->module_id));
        ADD(&fixes,
            str_format("carry it over:             %s",
                       adopt_command(layout, orphan->path, symbol, heir, ptx->arch, !orphan->is_edit)));
    }
    const char *path =
        str_equal(layout->start, layout->root) ? orphan->path : path_join(layout->root, orphan->path);
    ADD(&fixes,
        str_format("drop it (a copy is kept):  %s",
                   ptx_command(layout, LIST(orphan->is_edit ? "reset" : "unpin", path_argument(path)))));
    return fixes;
}
