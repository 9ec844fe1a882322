// Programs and shared libraries that hold a compile's device code with other edits or pins than it has now.
// The object may well be up to date: a build need not know all that its links read.
#include "adopt/wrapper/compiles.h"
#include "adopt/wrapper/versions.h"
#include "base/arena.h"
#include "base/file.h"
#include "edits/guard/delivery.h"

// Without regard to its output, which plain nvcc may have replaced.
static bool has_yet_to_compile(const WrappedCompile *compile)
{
    Unit unit = *compile->unit;
    unit.call.output = NULL;
    return compile->missing.what && reach_missing_part(&compile->layout, &unit).what;
}

// Two compiles can give the same device code, and a member of an archive may then be of either.
static bool is_another_compiles(const char *version, const Link *link, WrappedCompiles all)
{
    EACH (other, all)
        if (!other->missing.what && str_equal(other->fatbin, version) &&
            list_has(history_links_of(&other->layout, other->unit->target), link->output))
            return true;
    return false;
}

static bool holds_one_of(const char *path, StrList versions)
{
    ArenaMark *mark = arena_mark();
    Bytes content = {0};
    const StrList fatbins = file_read(path, &content) ? fatbin_hashes(content) : (StrList){0};
    bool holds = false;
    EACH (version, versions)
        holds = holds || list_has(fatbins, *version);
    arena_release(mark);
    return holds;
}

Links stale_programs(const WrappedCompile *compile, WrappedCompiles all)
{
    const Unit *unit = compile->unit;
    Links stale = {0};
    if (!unit->object || unit->call.is_linked_at_once)
        return stale;
    const StrList outdated =
        has_yet_to_compile(compile) ? versions_all(unit) : versions_with_other_edits(unit);
    const Links links = outdated.count ? history_links(&compile->layout, unit->target) : (Links){0};
    EACH (link, links) {
        StrList versions = {0};
        EACH (version, outdated)
            if (!is_another_compiles(*version, link, all))
                ADD(&versions, *version);
        // The recipe may have renamed what the linker wrote.
        if (!file_exists(link->output) && link->recipe_target)
            link->output = link->recipe_target;
        if (file_info(link->output).is_regular && holds_one_of(link->output, versions))
            PUSH(&stale, *link);
    }
    return stale;
}
