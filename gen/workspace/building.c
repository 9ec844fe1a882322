#include "workspace/building.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/identity.h"
#include "base/path.h"
#include "edits/guard/in_use.h"
#include "edits/pins/orphans.h"

bool building_prepare(GenRequest request, BuildFolder *folder)
{
    build_id_start();
    return generate(&request, GEN_IF_NEEDED, folder);
}

bool building_run(const BuildFolder *folder, BackendRun run)
{
    // The steps then leave the orphans to this process, which warns of them last, where that is seen.
    (void)orphans_are_news(&folder->layout);
    const Orphans orphans = orphans_of_build(&folder->layout);
    if (!orphans_refuse_lost(&folder->layout, orphans))
        return false;
    const bool ok = backend_run(folder, run);
    if (ok)
        in_use_announce(&folder->layout, (StrList){0});
    orphans_warn_of(&folder->layout, orphans);
    return ok;
}

// A file may be named from here as well as from the build folder.
static const char *target_from_build(const char *typed, const char *build)
{
    const char *inside = path_below(path_real(typed), build);
    if (!inside || str_equal(inside, ".") || str_equal(path_cwd(), build))
        return typed;
    // Below the build folder, a target's name reads like a file there too.
    const StrList outputs = file_lines(path_join(build, STATE_FOLDER "/" OUTPUTS_LIST));
    const bool is_file = list_has(outputs, inside) || str_ends(typed, ".ptx");
    if (path_below(path_cwd(), build) && !is_file)
        return typed;
    return inside;
}

// Its own name may hold a wildcard, and so may a file's: what matches no target stays as it is.
static StrList matching_targets(const Layout *layout, const char *typed)
{
    if (!glob_has_wildcard(typed))
        return LIST(typed);
    const BuiltTargets all = products_read(layout);
    StrList matches = {0};
    EACH (target, all) {
        if (str_equal(typed, target->name))
            return LIST(typed);
        if (glob_matches(typed, target->name))
            ADD(&matches, target->name);
    }
    return matches.count ? matches : LIST(typed);
}

bool building_by_name(GenRequest request, BackendRun run)
{
    StrList names = {0};
    EACH (typed, run.targets)
        ADD(&names, target_from_build(*typed, path_real(request.build)));
    BuildFolder folder;
    if (!building_prepare(request, &folder))
        return false;
    run.targets = (StrList){0};
    EACH (name, names)
        list_extend(&run.targets, matching_targets(&folder.layout, *name));
    return building_run(&folder, run);
}

static bool is_wanted(const BuiltTarget *target, Wanted wanted)
{
    if (wanted == WANT_TEST)
        return target->test.count;
    return str_equal(target->type, "executable");
}

static bool refuse_name(BuiltTargets all, Wanted wanted, const char *name)
{
    const char *kind = wanted == WANT_TEST ? "test" : "program";
    StrList known = {0};
    EACH (target, all) {
        if (is_wanted(target, wanted))
            ADD(&known, target->name);
        if (!str_equal(target->name, name))
            continue;
        fail("target \"%s\" is no %s: its type is \"%s\"", name, kind, target->type);
        if (target->test.count)
            return hint("`cuninja test %s` runs it", name);
        return str_equal(target->type, "executable") && hint("\"test\": true makes it one");
    }
    if (glob_has_wildcard(name))
        fail("no %s matches \"%s\"", kind, name);
    else
        fail("there is no %s \"%s\"", kind, name);
    return hint_nearest(known, name);
}

bool building_choose(const Layout *layout, Wanted wanted, StrList names, BuiltTargets *chosen)
{
    const BuiltTargets all = products_read(layout);
    Map matched = {0};
    EACH (target, all) {
        if (!is_wanted(target, wanted))
            continue;
        bool is_chosen = !names.count && !target->is_subproject;
        EACH (name, names) {
            if (!glob_matches(*name, target->name))
                continue;
            map_add(&matched, *name);
            is_chosen = true;
        }
        if (is_chosen)
            PUSH(chosen, *target);
    }
    EACH (name, names)
        if (!map_get(&matched, *name))
            return refuse_name(all, wanted, *name);
    return true;
}

StrList building_needs(BuiltTargets targets)
{
    StrList needs = {0};
    EACH (target, targets)
        list_extend(&needs, target->needs);
    return list_unique(needs);
}
