#include "inspect/sides/revision.h"

#include "base/arena.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "inspect/sides/cubins.h"
#include "inspect/sides/generated_files.h"
#include "model/project/sources.h"

#include <string.h>

// "/home" for "/home/me/project".
static const char *outermost_folder(const char *path)
{
    return str_copy(path, 1 + strcspn(path + 1, "/"));
}

static bool link_surroundings(Revision *revision)
{
    const Layout *layout = &revision->scope->workspace->folder.layout;
    Snapshot *snapshot = &revision->snapshot;
    revision->own = LIST(layout->build, path_join(layout->root, STATE_FOLDER));
    const StrList outputs = file_lines(layout_in_state(layout, OUTPUTS_LIST));
    EACH (name, outputs)
        if (!path_below(path_join(layout->build, *name), layout->build))
            ADD(&revision->own, path_join(layout->build, *name));
    StrList paths = LIST(outermost_folder(snapshot->top), outermost_folder(layout->root));
    list_extend(&paths, snapshot->ignored);
    // A folder that git knows nothing of, and in which the wrapper runs, is a build folder.
    const char *untracked = NULL;
    for (const char *folder = layout->root;
         !str_equal(folder, snapshot->top) && path_below(folder, snapshot->top);
         folder = path_folder(folder)) {
        bool is_tracked = false;
        EACH (file, snapshot->files)
            is_tracked = is_tracked || path_below(*file, folder);
        if (!is_tracked && !revision->scope->workspace->folder.layout.kind.has_rules)
            untracked = folder;
    }
    ADD(&paths, untracked);
    if (!snapshot_link_except(snapshot, paths, revision->own, revision->generated.files))
        return false;
    StrList one_sided = list_copy(snapshot->gone);
    list_extend(&one_sided, snapshot->added);
    EACH (path, one_sided)
        if (!path_below(*path, layout->build) && snapshot_differs(snapshot, *path))
            map_add(&revision->one_sided, path_name(*path));
    return true;
}

// A build may have written a header that git neither tracks nor ignores. False if there is no such file.
static bool link_untracked(Revision *revision)
{
    StrList paths = {0};
    EACH (path, revision->snapshot.untracked) {
        const bool is_source = source_language(*path) && !source_is_header(*path);
        const bool is_missing = !file_exists(snapshot_path(&revision->snapshot, *path));
        if (is_missing && !is_source && strstr(error_text(), path_name(*path)))
            ADD(&paths, *path);
    }
    EACH (path, paths)
        note("git does not track %s, so %s gets it as it is now",
             path_relative(*path, revision->snapshot.top), revision->snapshot.name);
    revision->snapshot.differences = (Map){0};
    return paths.count && snapshot_link(&revision->snapshot, paths, revision->own);
}

// An absolute path in a flag or a link leads back into the checkout.
static bool check_reads_own_files(Revision *revision)
{
    EACH (cubin, revision->made) {
        const StrList inputs = revision_inputs(revision->copy, cubin->unit);
        EACH (input, inputs) {
            const char *path = path_real(*input);
            if (path_below(path, revision->snapshot.top) && !path_below(path, revision->snapshot.prefix) &&
                snapshot_differs(&revision->snapshot, path))
                return fail("%s of %s reads the checkout's %s, which has changed since", cubin->unit->source,
                            revision->snapshot.name, path) ||
                       hint("name its folder by a relative path; or build both, and run `cuninja diff OLD "
                            "NEW`");
        }
    }
    return true;
}

static bool build_once(Revision *revision)
{
    const Workspace *workspace = revision->scope->workspace;
    revision->same = (Map){0};
    revision->made = (SideCubins){0};
    FOLDER_VISIT(visit, workspace->folder.layout.root);
    return visit.is_inside && (workspace->folder.layout.kind.has_rules ? revision_build_description(revision)
                                                                       : revision_build_calls(revision));
}

static bool build(Revision *revision)
{
    while (!build_once(revision)) {
        if (link_untracked(revision))
            continue;
        const char *cause = str_replace(error_text(), revision->snapshot.prefix, "");
        return fail("cannot compile the revision %s: %s", revision->snapshot.name,
                    str_trim(str_or(str_after(cause, "cuninja: error: "), cause)));
    }
    return check_reads_own_files(revision) && generated_files_check(revision);
}

// An out-of-tree build through the wrapper runs outside the repository.
static const char *folder_in_checkout(const SideScope *scope)
{
    const Layout *layout = &scope->workspace->folder.layout;
    if (!scope->workspace->folder.layout.kind.has_rules)
        EACH (unit, scope->units)
            if (unit->source && file_exists(unit->source) &&
                !path_below(path_real(unit->source), layout->root))
                return path_folder(path_real(unit->source));
    return layout->root;
}

bool revision_cubins(const SideScope *scope, const char *name, SideCubins present, SideCubins *cubins)
{
    Revision revision = {scope, .copy = NEW(Workspace)};
    const char *root = scope->workspace->folder.layout.root;
    if (!snapshot_open(snapshot_is_possible(root) ? root : folder_in_checkout(scope), name,
                       &revision.snapshot))
        return false;
    revision.changed = changed_files_find(&revision.snapshot, scope->workspace);
    if (!generated_files_make(&revision) || !link_surroundings(&revision) || !build(&revision))
        return false;
    EACH (cubin, present)
        if (map_get(&revision.same, unit_identity(cubin->unit)))
            PUSH(cubins, *cubin);
    if (!cubins_assemble(*cubins, PTX_PINNED))
        return false;
    EACH (cubin, revision.made)
        PUSH(cubins, *cubin);
    return true;
}
