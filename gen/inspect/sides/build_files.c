#include "inspect/sides/build_files.h"

#include "adopt/wrapper/folder.h"
#include "adopt/wrapper/history.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"

#define OTHER_FILES "meson.build meson_options.txt *.ninja setup.py build.rs build*.sh"
#define SOURCE_FILES "*.cu *.c *.cc *.cpp *.cxx *.in"

static bool list_both(const Snapshot *snapshot, const BuildSystem *system, StrList changed,
                      const char *prefix, BuildChanges *changes)
{
    if (!build_system_export(system, snapshot, prefix))
        return false;
    changes->earlier = build_system_calls(system, prefix);
    if (!build_system_overlay(changed, prefix))
        return false;
    changes->present = build_system_calls(system, prefix);
    return true;
}

// Also those that git does not track.
static StrList changed_files(Snapshot *snapshot, const BuildSystem *system, const char *patterns)
{
    StrList paths = list_copy(snapshot->files);
    const char *build = system->cmake_folder;
    EACH (path, snapshot->added)
        if (!build || path_below(snapshot->top, build) || !path_below(*path, build))
            ADD(&paths, *path);
    StrList changed = {0};
    EACH (path, paths)
        if (is_named_like(*path, patterns) && snapshot_differs(snapshot, *path))
            ADD(&changed, *path);
    return changed;
}

bool build_changes_find(Revision *revision, BuildChanges *changes)
{
    Snapshot *snapshot = &revision->snapshot;
    *changes = (BuildChanges){.workspace = revision->scope->workspace};
    const BuildSystem system = build_system_of(revision);
    StrList changed = changed_files(snapshot, &system, str_or(system.patterns, OTHER_FILES));
    list_extend(&changed, revision->changed.scripts);
    EACH (path, changed)
        if (file_info(*path).changed > changes->date)
            changes->date = file_info(*path).changed;
    if (changed.count)
        changes->file = path_relative(changed.items[0], snapshot->top);
    bool lacks_source = false;
    EACH (path, snapshot->gone)
        lacks_source = lacks_source || str_ends(*path, ".cu");
    if ((!changes->file && !lacks_source) || !system.patterns)
        return true;
    list_extend(&changed, changed_files(snapshot, &system, SOURCE_FILES));
    list_extend(&changed, revision->changed.all);
    const char *prefix = folder_make_temporary();
    if (!prefix)
        return false;
    const bool ok = list_both(snapshot, &system, list_unique(changed), path_real(prefix), changes);
    folder_remove(prefix);
    return ok;
}

// Of a source's calls, the one with that output, or else the only one.
static const ListedCall *find_call(ListedCalls calls, const char *source, const char *output)
{
    const ListedCall *found = NULL;
    bool is_only = true;
    EACH (call, calls) {
        if (!str_equal(call->source, source))
            continue;
        if (str_equal(call->output, output))
            return call;
        is_only = is_only && (!found || str_equal(found->output, call->output));
        if (!found)
            found = call;
    }
    return is_only ? found : NULL;
}

static bool is_flag(const NvccArg *arg)
{
    return arg->role != NVCC_INPUT && arg->role != NVCC_OUTPUT && !nvcc_option_is_about_deps(arg->role);
}

static StrList flags_of(NvccArgs args)
{
    StrList flags = {0};
    EACH (arg, args)
        if (is_flag(arg))
            ADD(&flags, list_join(arg->words, " "));
    return flags;
}

// Whether the real call has each flag that only `present` has, and none that only `earlier` has.
static bool shows_change(NvccArgs real, NvccArgs present, NvccArgs earlier)
{
    const StrList real_flags = flags_of(real);
    const StrList present_flags = flags_of(present);
    const StrList earlier_flags = flags_of(earlier);
    EACH (flag, present_flags)
        if (!list_has(earlier_flags, *flag) && !list_has(real_flags, *flag))
            return false;
    EACH (flag, earlier_flags)
        if (!list_has(present_flags, *flag) && list_has(real_flags, *flag))
            return false;
    return true;
}

static bool recorded_args(const Unit *unit, NvccArgs *args)
{
    StrList words = {0};
    StrList last = {0};
    EACH (setting, unit->call.environment) {
        list_extend(&words, list_split(str_or(str_after(*setting, "NVCC_PREPEND_FLAGS="), ""), " \t"));
        list_extend(&last, list_split(str_or(str_after(*setting, "NVCC_APPEND_FLAGS="), ""), " \t"));
    }
    list_extend(&words, list_tail(unit->call.argv, 1));
    list_extend(&words, last);
    NvccArgs all = {0};
    if (!nvcc_args_parse(words, &all, &(StrList){0}))
        return false;
    EACH (arg, all)
        if (!nvcc_option_is_about_deps(arg->role))
            PUSH(args, *arg);
    return true;
}

// The user's own variables, as in `make ARCH=sm_90`, show in the real call alone, and hold for both sides.
static NvccArgs with_users_choices(NvccArgs real, NvccArgs present, NvccArgs earlier)
{
    const StrList real_flags = flags_of(real);
    const StrList present_flags = flags_of(present);
    const StrList earlier_flags = flags_of(earlier);
    NvccArgs args = {0};
    EACH (arg, earlier) {
        const char *flag = list_join(arg->words, " ");
        if (is_flag(arg) && (list_has(real_flags, flag) || !list_has(present_flags, flag)))
            PUSH(&args, *arg);
    }
    EACH (arg, real) {
        const char *flag = list_join(arg->words, " ");
        if (!is_flag(arg) || (!list_has(present_flags, flag) && !list_has(earlier_flags, flag)))
            PUSH(&args, *arg);
    }
    return args;
}

bool build_changes_apply(const BuildChanges *changes, const Unit *unit, EarlierCall *earlier)
{
    *earlier = (EarlierCall){.is_built = true};
    if (unit->call.argv.count && !recorded_args(unit, &earlier->args))
        return false;
    if (!changes->file)
        return true;
    const char *root = changes->workspace->folder.layout.root;
    const char *source = path_join(root, unit->source);
    const char *output = path_join(root, unit->call.output);
    const ListedCall *then = find_call(changes->earlier, source, output);
    const ListedCall *now = find_call(changes->present, source, output);
    earlier->is_built = then;
    if (!file_exists(source) || (then && !now))
        return true;
    if (!now || !changes->earlier.count)
        return fail("it has another %s, and cuninja cannot learn whether that changes the flags of %s",
                    changes->file, unit->source) ||
               hint("build the revision, and compare the programs with `cuninja diff OLD NEW`");
    earlier->differs = then && !list_equal(flags_of(then->args), flags_of(now->args));
    if (!earlier->differs)
        return true;
    // In a compile since the change, it is the user's variables that override it.
    if (!shows_change(earlier->args, now->args, then->args) && history_origin(unit).date < changes->date)
        return fail("%s was last compiled before %s changed its flags", unit->source, changes->file) ||
               hint("compile it again, as with `make -B`");
    earlier->args = with_users_choices(earlier->args, now->args, then->args);
    return true;
}

RemovedCalls build_changes_removed(const BuildChanges *changes)
{
    const Layout *layout = &changes->workspace->folder.layout;
    const Unit *sample = NULL;
    EACH (unit, changes->workspace->units)
        if (unit->call.argv.count)
            sample = unit;
    RemovedCalls removed = {0};
    Map seen = {0};
    EACH (call, changes->earlier) {
        if (!sample || !str_equal(call->folder, layout->root) || !map_add(&seen, call->source) ||
            find_call(changes->present, call->source, call->output))
            continue;
        RemovedCall each = {{.target = wrapper_target(layout, str_or(call->output, call->source)),
                             .call = {sample->call.argv, .environment = sample->call.environment}},
                            {0}};
        EACH (arg, call->args) {
            if (arg->role == NVCC_INPUT && str_equal(path_join(call->folder, arg->value), call->source))
                each.unit.source = path_argument(arg->value);
            if (!nvcc_option_is_about_deps(arg->role))
                PUSH(&each.args, *arg);
        }
        PUSH(&removed, each);
    }
    return removed;
}
