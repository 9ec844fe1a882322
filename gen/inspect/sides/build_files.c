#include "inspect/sides/build_files.h"

#include "adopt/wrapper/folder.h"
#include "adopt/wrapper/history.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"

#define MAKE_FILES "GNUmakefile [Mm]akefile* Make.* *.mk *.mak *.make"
#define CMAKE_FILES "CMakeLists.txt *.cmake"
#define SOURCE_FILES "*.cu *.c *.cc *.cpp *.cxx *.in"
#define OTHER_FILES "meson.build meson_options.txt *.ninja setup.py build.rs build*.sh"

typedef struct {
    const char *patterns; // of its files' names
    const char *cmake_folder, *make;
    StrList make_folders, make_targets;
} BuildSystem;

static bool is_named_like(const char *path, const char *patterns)
{
    const StrList list = list_split(patterns, " ");
    EACH (pattern, list)
        if (glob_matches(*pattern, path_name(path)))
            return true;
    return false;
}

static const char *cmake_folder_above(const char *folder)
{
    for (; !str_equal(folder, "/"); folder = path_folder(folder))
        if (file_exists(path_join(folder, "CMakeCache.txt")))
            return folder;
    return NULL;
}

// A Make further up may hand flags down, so the outermost comes first.
static StrList make_folders(const char *top, const char *own)
{
    const char *outermost = own;
    for (const char *path = own; path_below(path, top) && !str_equal(path, "/"); path = path_folder(path))
        if (file_exists(path_join(path, "Makefile")) || file_exists(path_join(path, "GNUmakefile")))
            outermost = path;
    return LIST(outermost, own);
}

static BuildSystem build_system_of(const Revision *revision)
{
    const Workspace *workspace = revision->scope->workspace;
    BuildSystem system = {OTHER_FILES, .cmake_folder = cmake_folder_above(workspace->folder.layout.root)};
    EACH (unit, workspace->units) {
        const CompileOrigin origin = unit->source ? history_origin(unit) : (CompileOrigin){0};
        if (origin.builder != BUILDER_MAKE)
            continue;
        system.make = origin.program;
        if (!system.make_folders.count)
            system.make_folders = make_folders(revision->snapshot.top, origin.folder);
        const char *target =
            str_or(origin.target, path_join(workspace->folder.layout.root, unit->call.output));
        ADD(&system.make_targets, path_relative(target, LAST(system.make_folders)));
    }
    if (system.cmake_folder)
        system.patterns = CMAKE_FILES;
    else if (system.make)
        system.patterns = MAKE_FILES;
    return system;
}

static ListedCalls list_calls(const BuildSystem *system, const char *prefix)
{
    if (system->cmake_folder)
        return calls_of_cmake(prefix, system->cmake_folder);
    return calls_of_make(prefix, system->make, system->make_folders, system->make_targets);
}

static bool copy_files(StrList paths, const char *prefix)
{
    EACH (path, paths) {
        Bytes content;
        const char *copy = str_concat(prefix, *path);
        if (!(file_read(*path, &content) ? file_replace(copy, content) : file_remove(copy)))
            return false;
    }
    return true;
}

// In a copy without links, since even `make -n` may write files.
static bool list_both(const Revision *revision, const BuildSystem *system, StrList changed,
                      const char *prefix, BuildChanges *changes)
{
    const Snapshot *snapshot = &revision->snapshot;
    StrList local_settings = {0};
    EACH (path, snapshot->ignored)
        if (file_info(*path).is_regular && is_named_like(*path, system->patterns))
            ADD(&local_settings, *path);
    if (!snapshot_export(snapshot, prefix) || !copy_files(local_settings, prefix))
        return false;
    changes->earlier = list_calls(system, prefix);
    if (!copy_files(changed, prefix))
        return false;
    changes->present = list_calls(system, prefix);
    return true;
}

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
    StrList changed = changed_files(snapshot, &system, system.patterns);
    if (changed.count)
        changes->file = path_relative(changed.items[0], snapshot->top);
    bool lacks_source = false;
    EACH (path, snapshot->gone)
        lacks_source = lacks_source || str_ends(*path, ".cu");
    if ((!changes->file && !lacks_source) || (!system.cmake_folder && !system.make))
        return true;
    list_extend(&changed, changed_files(snapshot, &system, SOURCE_FILES));
    const char *prefix = folder_make_temporary();
    if (!prefix)
        return false;
    const bool ok = list_both(revision, &system, changed, path_real(prefix), changes);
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

static bool has_all_flags(NvccArgs args, NvccArgs wanted)
{
    const StrList flags = flags_of(args);
    EACH (arg, wanted)
        if (is_flag(arg) && !list_has(flags, list_join(arg->words, " ")))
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
        return fail("it has another %s, and cuninja cannot learn which flags that gives %s", changes->file,
                    unit->source) ||
               hint("build the revision, and compare the programs with `cuninja diff OLD NEW`");
    earlier->differs = then && !list_equal(flags_of(then->args), flags_of(now->args));
    if (!earlier->differs)
        return true;
    const NvccArgs real = earlier->args;
    earlier->args = with_users_choices(real, now->args, then->args);
    if (has_all_flags(real, then->args) && has_all_flags(earlier->args, real) &&
        !has_all_flags(real, now->args))
        warn("%s was last compiled with the revision's flags, and not with those of the present %s: build it "
             "again",
             unit->source, changes->file);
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
