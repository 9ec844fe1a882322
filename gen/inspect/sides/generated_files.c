#include "inspect/sides/generated_files.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "formats/system_headers.h"
#include "inspect/sides/build_system.h"
#include "inspect/sides/cubins.h"
#include "model/project/sources.h"

#include <string.h>

// What tells a file that the build may have made from one that is tracked or installed.
typedef struct {
    const Revision *revision;
    BuildSystem system;
    Map tracked;
    StrList toolkits, build_folders;
} Surroundings;

// What one side's build makes in a copy.
typedef struct {
    VEC(Bytes) contents; // by path; without data if it was not made
    const char *downloads;
} Remade;

static Surroundings surroundings_of(const Revision *revision)
{
    const Workspace *workspace = revision->scope->workspace;
    const Snapshot *snapshot = &revision->snapshot;
    Surroundings around = {revision, .system = build_system_of(revision)};
    around.build_folders = LIST(snapshot->top, workspace->folder.layout.root, around.system.cmake_folder);
    EACH (path, snapshot->files)
        map_add(&around.tracked, *path);
    EACH (path, revision->changed.all)
        map_add(&around.tracked, *path);
    EACH (unit, workspace->units)
        EACH (call, unit->ptxas)
            if (call->toolkit && !path_below(snapshot->top, path_folder(call->toolkit)))
                list_add_unique(&around.toolkits, path_real(path_folder(call->toolkit)));
    return around;
}

static bool is_below_any(const char *path, StrList folders)
{
    EACH (folder, folders)
        if (path_below(path, *folder))
            return true;
    return false;
}

static bool is_in_a_repository(const char *path)
{
    for (; !str_equal(path, "/"); path = path_folder(path))
        if (folder_has(path_folder(path), ".git"))
            return true;
    return false;
}

static bool may_be_generated(const Surroundings *around, const char *path)
{
    if (map_get(&around->tracked, path) || is_system_header(path) || strstr(path, "/site-packages/") ||
        strstr(path, "/dist-packages/") || is_below_any(path_real(path), around->toolkits) ||
        !file_exists(path))
        return false;
    // A file elsewhere is a library's, unless it has been written since the checkout changed.
    return is_below_any(path, around->build_folders) ||
           (is_newer_than_any(path, around->revision->changed.unread) &&
            !is_in_a_repository(path_real(path)));
}

// With `only`, those of the units that it has.
static StrList present_inputs(const SideScope *scope, const Map *only)
{
    StrList paths = {0};
    EACH (unit, scope->units)
        if (!only || map_get(only, unit_identity(unit)))
            list_extend(&paths, revision_inputs(scope->workspace, unit));
    return list_unique(paths);
}

static bool is_in_doubt(const Revision *revision, const char *path)
{
    // A source that git neither tracks nor ignores is new, unless the revision generates it.
    const bool may_be_new = source_language(path) && list_has(revision->snapshot.untracked, path);
    return may_be_new || revision->changed.unread.count || is_newer_than_any(path, revision->changed.all);
}

static bool remake(const Surroundings *around, const char *prefix, StrList changed, StrList paths,
                   Remade *remade)
{
    const Snapshot *snapshot = &around->revision->snapshot;
    folder_remove(prefix);
    if (!build_system_export(&around->system, snapshot, prefix) || !build_system_overlay(changed, prefix))
        return false;
    remade->downloads = build_system_generate(&around->system, prefix, snapshot->top, paths);
    EACH (path, paths) {
        Bytes content;
        if (!file_read(str_concat(prefix, *path), &content))
            content = (Bytes){0};
        else if (strlen(content.data) == content.size)
            content = bytes_of(str_replace(content.data, prefix, ""));
        PUSH(&remade->contents, content);
    }
    return true;
}

static bool has_same_downloads(const Revision *revision, const Remade *earlier, const Remade *present)
{
    if (!present->downloads || !str_equal(earlier->downloads, present->downloads))
        return false;
    // Such as a patch.
    EACH (path, revision->changed.unread)
        if (strstr(present->downloads, *path))
            return false;
    return true;
}

static void add_file(const Surroundings *around, SnapshotFile file, GeneratedFiles *generated)
{
    const Snapshot *snapshot = &around->revision->snapshot;
    const char *build = LAST(around->build_folders);
    PUSH(&generated->files, file);
    if (path_below(file.path, build) && !path_below(build, snapshot->top) &&
        !path_below(snapshot->top, build) && !path_below(snapshot->prefix, build))
        generated->folder = build;
}

// A copy lacks the user's variables and untracked files. So what it makes for the revision counts only if it
// makes just the checkout's file for the present.
static void judge(const Surroundings *around, StrList paths, const Remade *earlier, const Remade *present,
                  GeneratedFiles *generated)
{
    const bool downloads_hold = has_same_downloads(around->revision, earlier, present);
    for (size_t i = 0; i < earlier->contents.count && i < present->contents.count; i++) {
        const char *path = paths.items[i];
        const Bytes then = earlier->contents.items[i];
        const Bytes now = present->contents.items[i];
        if (downloads_hold && build_system_has_fetched(&around->system, path))
            map_add(&generated->downloaded, path);
        if (!then.data || !now.data)
            continue;
        if (file_holds(path, now))
            add_file(around, (SnapshotFile){path, then}, generated);
        else if (!bytes_equal(then, now))
            map_add(&generated->outdated, path);
    }
}

bool generated_files_make(Revision *revision)
{
    const Surroundings around = surroundings_of(revision);
    if (!around.system.make && !around.system.cmake_folder)
        return true;
    const StrList inputs = present_inputs(revision->scope, NULL);
    StrList paths = {0};
    bool has_doubt = false;
    EACH (path, inputs) {
        if (!may_be_generated(&around, *path) || map_get(&around.tracked, path_real(*path)))
            continue;
        ADD(&paths, *path);
        has_doubt = has_doubt || is_in_doubt(revision, *path);
    }
    if (!has_doubt)
        return true;
    const char *folder = folder_make_temporary();
    if (!folder)
        return false;
    const char *prefix = path_join(path_real(folder), "root");
    Remade earlier = {0};
    Remade present = {0};
    const bool ok = remake(&around, prefix, (StrList){0}, paths, &earlier) &&
                    remake(&around, prefix, revision->changed.all, paths, &present);
    folder_remove(folder);
    if (ok)
        judge(&around, paths, &earlier, &present, &revision->generated);
    return ok;
}

static const char *short_list(StrList paths, const char *folder)
{
    enum { MOST_SHOWN = 3 };
    StrList shown = {0};
    EACH (path, paths)
        if (shown.count < MOST_SHOWN)
            ADD(&shown, path_relative(*path, folder));
    if (paths.count > shown.count)
        ADD(&shown, str_format("and %zu more", paths.count - shown.count));
    return list_join(shown, ", ");
}

static bool check_shared(const Revision *revision, const char *path)
{
    const Snapshot *snapshot = &revision->snapshot;
    const char *name = path_local(snapshot->top, path);
    const char *const way_out = "build the revision, and compare the programs with `cuninja diff OLD NEW`";
    if (list_has(revision->changed.all, path_real(path)))
        return fail("%s reads %s, a link to the checkout's %s, which has changed since", snapshot->name, name,
                    path_relative(path_real(path), snapshot->top)) ||
               hint("%s", way_out);
    EACH (file, revision->generated.files) {
        if (!str_equal(file->path, path))
            continue;
        return file_holds(path, file->content) ||
               fail("%s generates another %s, but an absolute path leads its compile to yours",
                    snapshot->name, name) ||
               hint("%s", way_out);
    }
    if (map_get(&revision->generated.outdated, path))
        return fail("%s generates another %s, and yours is not what a clean build generates now",
                    snapshot->name, name) ||
               hint("run your build; if that does not help, %s", way_out);
    if (!revision->changed.unread.count || map_get(&revision->generated.downloaded, path))
        return true;
    return fail("cannot tell what %s was in %s: git does not track it, and it may be made from what has "
                "changed: %s",
                name, snapshot->name, short_list(revision->changed.unread, snapshot->top)) ||
           hint("%s", way_out) ||
           hint("or let git track it, or have a Make rule or a `command` target generate it");
}

bool generated_files_check(const Revision *revision)
{
    const Snapshot *snapshot = &revision->snapshot;
    if (!revision->changed.all.count)
        return true;
    const Surroundings around = surroundings_of(revision);
    const StrList taken_over = present_inputs(revision->scope, &revision->same);
    StrList inputs = {0};
    EACH (path, taken_over)
        ADD(&inputs, snapshot_path(snapshot, *path));
    EACH (cubin, revision->made)
        list_extend(&inputs, revision_inputs(revision->copy, cubin->unit));
    inputs = list_unique(inputs);
    EACH (input, inputs) {
        const char *path = str_or(str_after(*input, snapshot->prefix), *input);
        const bool is_own = file_exists(*input) && path_below(path_real(*input), snapshot->prefix);
        if (!is_own && may_be_generated(&around, path) && !check_shared(revision, path))
            return false;
    }
    return true;
}
