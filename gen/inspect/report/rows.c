#include "inspect/report/rows.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/map.h"
#include "edits/changes/change.h"
#include "edits/guard/editable.h"
#include "edits/guard/reach.h"
#include "formats/binary/demangle.h"
#include "model/toolchain/names.h"
#include "run/step/usage.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const Unit *unit;
    const char *arch, *path;
    UsageRecord record;
    int64_t time;
    Map edited, pinned; // the names of its functions that are
} Cubin;

typedef VEC(Cubin) Cubins;

static Cubins read_cubins(Units units)
{
    Cubins cubins = {0};
    Cubin latest = {0};
    EACH (unit, units) {
        EACH (file, unit->cubins) {
            Cubin cubin = {unit, file->arch, file->path, usage_read(file->path),
                           .time = file_info(usage_path(file->path)).changed};
            if (!cubin.record.build)
                continue;
            if (cubin.time > latest.time)
                latest = cubin;
            PUSH(&cubins, cubin);
        }
    }
    EACH (cubin, cubins)
        if (!str_equal(cubin->record.build, latest.record.build))
            cubin->record.before = cubin->record.now;
    return cubins;
}

static const FunctionUsage *figures_of(const Cubin *cubin, const char *name, bool earlier)
{
    const FunctionUsage *before = usage_find(&cubin->record.before, name);
    const FunctionUsage *now = usage_find(&cubin->record.now, name);
    if (!earlier || !before)
        return now;
    // No change is shown against figures that nobody asked for.
    FunctionUsage *shown = NEW(FunctionUsage);
    *shown = *before;
    if (cubin->record.spills_were_unknown) {
        shown->figures[USAGE_SPILL_STORES] = now->figures[USAGE_SPILL_STORES];
        shown->figures[USAGE_SPILL_LOADS] = now->figures[USAGE_SPILL_LOADS];
    }
    return shown;
}

static bool is_input_of(const Cubin *cubin, const Cubin *link)
{
    const bool is_member =
        !link->unit->dlink.members.count || list_has(link->unit->dlink.members, cubin->unit->target);
    return cubin->unit->source && cubin->unit->relocatable && is_member;
}

// The compile whose code for `name` went into a device link.
static const Cubin *find_origin(Cubins cubins, const Cubin *link, const char *name)
{
    const Cubin *found = NULL;
    EACH (cubin, cubins) {
        if (!is_input_of(cubin, link) || !usage_find(&cubin->record.now, name))
            continue;
        if (!found || (!str_equal(found->arch, link->arch) && str_equal(cubin->arch, link->arch)))
            found = cubin;
    }
    return found;
}

static void add_spills(Cubins cubins, const Cubin *link, const char *name, bool earlier, Map *seen,
                       ReportRow *row)
{
    size_t *figures = earlier ? row->before : row->now;
    if (!map_add(seen, name))
        return;
    const Cubin *origin = find_origin(cubins, link, name);
    if (!origin)
        return;
    if (origin->record.question.command.count)
        list_add_unique(&row->uncounted, origin->path);
    const FunctionUsage *function = figures_of(origin, name, earlier);
    figures[USAGE_SPILL_STORES] += function->figures[USAGE_SPILL_STORES];
    figures[USAGE_SPILL_LOADS] += function->figures[USAGE_SPILL_LOADS];
    EACH (callee, function->callees)
        add_spills(cubins, link, *callee, earlier, seen, row);
}

static void add_marks(const Cubin *cubin, const char *name, ReportRow *row)
{
    if (map_get(&cubin->edited, name))
        row->is_edited = true;
    if (map_get(&cubin->pinned, name))
        row->is_pinned = true;
}

// Of a template's copies, the edited one wins the link.
static void add_linked_marks(Cubins cubins, const Cubin *link, const char *name, Map *seen, ReportRow *row)
{
    const Cubin *origin = map_add(seen, name) ? find_origin(cubins, link, name) : NULL;
    if (!origin)
        return;
    EACH (cubin, cubins)
        if (is_input_of(cubin, link) && str_equal(cubin->arch, origin->arch))
            add_marks(cubin, name, row);
    const StrList callees = usage_find(&origin->record.now, name)->callees;
    EACH (callee, callees)
        add_linked_marks(cubins, link, *callee, seen, row);
}

static bool is_removed(Cubins cubins, const Cubin *cubin, const char *name)
{
    bool is_taken = false;
    EACH (link, cubins) {
        // The nvcc wrapper does not know which compiles a link takes.
        if (link->unit->source || !link->unit->dlink.members.count || !is_input_of(cubin, link))
            continue;
        if (usage_find(&link->record.now, name))
            return false;
        is_taken = true;
    }
    return is_taken;
}

static ReportRow row_for(Cubins cubins, const Cubin *cubin, const char *symbol)
{
    const bool is_link = !cubin->unit->source;
    const Cubin *origin = is_link ? find_origin(cubins, cubin, symbol) : cubin;
    ReportRow row = {cubin->unit->target,      cubin->unit->target, "(device link)", cubin->arch, symbol,
                     .name = demangle(symbol), .cubin = cubin->path};
    if (origin) {
        row.source_target = origin->unit->target;
        row.source = unit_label(origin->unit);
    }
    memcpy(row.now, figures_of(cubin, symbol, false)->figures, sizeof row.now);
    memcpy(row.before, figures_of(cubin, symbol, true)->figures, sizeof row.before);
    row.has_new_code =
        !str_equal(figures_of(cubin, symbol, false)->code, figures_of(cubin, symbol, true)->code);
    add_marks(cubin, symbol, &row);
    if (is_link) {
        add_linked_marks(cubins, cubin, symbol, &(Map){0}, &row);
        add_spills(cubins, cubin, symbol, false, &(Map){0}, &row);
        add_spills(cubins, cubin, symbol, true, &(Map){0}, &row);
    }
    if (cubin->record.question.command.count)
        ADD(&row.uncounted, cubin->path);
    // Spills need a stack.
    row.spills_unknown = (!origin && row.now[USAGE_STACK]) || row.uncounted.count;
    return row;
}

static int compare_rows(const void *left, const void *right)
{
    const ReportRow *a = left;
    const ReportRow *b = right;
    const int orders[] = {strcmp(a->target, b->target), strcmp(a->source, b->source),
                          strcmp(a->name, b->name), strverscmp(a->arch, b->arch)};
    for (size_t i = 0; i < COUNT(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

// A device link always gets its rows; a compile only those that are not in `listed` yet.
static void add_rows(Cubins cubins, const Cubin *cubin, Map *listed, ReportRows *rows)
{
    const bool is_link = !cubin->unit->source;
    EACH (function, cubin->record.now.functions) {
        const bool from_device_runtime =
            strstr(function->name, "libcudadevrt") || strstr(function->name, "cuda_device_runtime");
        if (!function->is_kernel || from_device_runtime)
            continue;
        ReportRow row = row_for(cubins, cubin, function->name);
        const bool is_new = map_add(
            listed, str_format("%s\n%s\n%s\n%s", row.source_target, row.source, row.arch, row.symbol));
        row.is_removed =
            is_new && cubin->unit->relocatable && !is_link && is_removed(cubins, cubin, row.symbol);
        if (is_new || is_link)
            PUSH(rows, row);
    }
}

static bool is_made_of(const Cubin *cubin, const UnitFile *ptx)
{
    EACH (call, cubin->unit->ptxas)
        if (str_equal(call->cubin, cubin->path))
            return str_equal(call->ptx, ptx->path);
    return false;
}

// What the file would hold after the next build; NULL if that would stop. Marks the functions of its cubins.
static const char *look_at_file(const Layout *layout, const Unit *unit, const UnitFile *ptx, Cubins cubins)
{
    if (store_is_pristine(layout, ptx->path) &&
        !unit_pins(&(PinSearch){.layout = layout}, unit, ptx->arch).count)
        return "";
    Editable editable;
    Merged merged;
    if (!editable_load(layout, ptx->path, unit, &editable, &merged))
        return NULL;
    EACH (cubin, cubins) {
        if (!is_made_of(cubin, ptx))
            continue;
        functions_affected(merged.result, merged.edited, &cubin->edited);
        functions_affected(merged.result, merged.stale_edits, &cubin->edited);
        functions_affected(merged.result, merged.pinned, &cubin->pinned);
        functions_affected(merged.result, merged.stale_pins, &cubin->pinned);
    }
    return merged.stale_edits.count || merged.stale_pins.count ? NULL : merged_digest(&merged);
}

// Returns the outputs that are out of date.
static Map follow_edits(const Layout *layout, Units units, Cubins cubins)
{
    Reach reach = reach_open(layout, units);
    EACH (unit, units) {
        EACH (ptx, unit->ptx) {
            if (unit->frozen || !file_exists(store_base_path(ptx->path)))
                continue;
            reach_follow(&reach, unit, ptx->path, str_or(look_at_file(layout, unit, ptx, cubins), "stopped"));
            reach_follow_source(&reach, ptx->path);
        }
    }
    return reach.behind;
}

ReportRows report_rows(const Layout *layout, Units units)
{
    const Cubins cubins = read_cubins(units);
    const Map outdated = follow_edits(layout, units, cubins);
    ReportRows rows = {0};
    Map listed = {0};
    EACH (cubin, cubins)
        if (!cubin->unit->source)
            add_rows(cubins, cubin, &listed, &rows);
    EACH (cubin, cubins)
        if (cubin->unit->source)
            add_rows(cubins, cubin, &listed, &rows);
    if (rows.count)
        qsort(rows.items, rows.count, sizeof *rows.items, compare_rows);
    EACH (row, rows)
        row->is_outdated = map_get(&outdated, row->cubin);
    return rows;
}
