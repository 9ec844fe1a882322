#include "inspect/sides/side.h"

#include "adopt/wrapper/wrapper.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "inspect/sides/cubins.h"
#include "inspect/sides/parallel.h"
#include "inspect/sides/revision.h"
#include "rules/fresh/disk.h"
#include "run/draft/drafts.h"

Side side_named(const char *name)
{
    if (str_equal(name, "compiler"))
        return (Side){SIDE_COMPILER, name};
    return (Side){str_equal(name, "pin") ? SIDE_PIN : SIDE_REVISION, name};
}

const char *side_title(Side side)
{
    const char *const titles[] = {
        [SIDE_COMPILER] = "the compiler's code", [SIDE_PIN] = "the pinned code", [SIDE_REVISION] = side.name};
    return titles[side.kind];
}

static bool has_current_ptx(Disk *disk, const Unit *unit)
{
    EACH (call, unit->ptxas) {
        const Record record = record_read(layout_record(disk->layout, compiled_ptx_path(call->ptx)));
        if (!record.command || !disk_bears_out(disk, &record))
            return false;
    }
    return true;
}

static bool refresh(size_t index, const void *context)
{
    const SideScope *scope = context;
    return wrapper_refresh(&scope->workspace->folder.layout, &scope->units.items[index]);
}

static bool present_under_wrapper(SideScope scope, SideCubins *present)
{
    Disk disk = {&scope.workspace->folder.layout, .ignores_variables = true};
    SideScope outdated = {.workspace = scope.workspace};
    Units live = {0};
    Map called = {0};
    EACH (unit, scope.units) {
        // The wrapper keeps the units of sources that have gone.
        if (unit->source && !file_exists(unit->source))
            continue;
        PUSH(&live, *unit);
        if (!has_current_ptx(&disk, unit) && map_add(&called, unit->target))
            PUSH(&outdated.units, *unit);
    }
    scope.units = live;
    *present = cubins_list(&scope);
    return in_parallel(outdated.units.count, refresh, &outdated) && cubins_assemble(*present, PTX_EDITED);
}

bool side_present(const SideScope *scope, SideCubins *present)
{
    if (!scope->workspace->folder.layout.kind.has_rules)
        return present_under_wrapper(*scope, present);
    *present = cubins_list(scope);
    return cubins_build(scope->workspace, *present);
}

bool side_other(const SideScope *scope, Side side, SideCubins present, SideCubins *other)
{
    *other = (SideCubins){0};
    // What is kept of a revision must be final.
    drafts_forbid();
    if (side.kind == SIDE_REVISION)
        return revision_cubins(scope, side.name, present, other);
    EACH (cubin, present)
        PUSH(other, *cubin);
    return cubins_assemble(*other, side.kind == SIDE_PIN ? PTX_PINNED : PTX_COMPILED);
}

const SideCubin *side_counterpart(SideCubins cubins, const SideCubin *cubin)
{
    const Unit *unit = cubin->unit;
    EACH (other, cubins)
        if (str_equal(other->arch, cubin->arch) && str_equal(other->unit->source, unit->source) &&
            str_equal(other->unit->target, unit->target) && str_equal(other->unit->variant, unit->variant))
            return other;
    return NULL;
}
