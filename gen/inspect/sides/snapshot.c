#include "inspect/sides/snapshot.h"

#include "adopt/wrapper/toolkit_folder.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "base/program.h"
#include "base/shell.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define LOCK ".lock"
#define SUBMODULE_MODE "160000 "

// In a hook, git's variables name the user's repository and index.
static ProcessResult git(const char *folder, StrList arguments, OutputMode mode)
{
    StrList argv =
        LIST("env", "-u", "GIT_DIR", "-u", "GIT_WORK_TREE", "-u", "GIT_INDEX_FILE", "-u", "GIT_COMMON_DIR",
             "GIT_OPTIONAL_LOCKS=0", "GIT_LFS_SKIP_SMUDGE=1", "git", "-C", folder);
    list_add_each(&argv, "-c",
                  LIST("core.hooksPath=/dev/null", "core.fsmonitor=false", "core.sparseCheckout=false",
                       "core.quotePath=false", "submodule.recurse=false"));
    list_extend(&argv, arguments);
    return process_run(argv, NULL, mode);
}

// NULL if git fails.
static const char *git_answer(const char *folder, StrList arguments)
{
    const ProcessResult result = git(folder, arguments, OUTPUT_CAPTURE_BOTH);
    const StrList lines = list_split(result.output, "\n");
    if (result.status)
        fail("git fails in %s: %s", folder, str_trim(result.output));
    return result.status || !lines.count ? NULL : LAST(lines);
}

// git puts a name with a quote or a backslash in quotes.
static const char *listed_path(const char *folder, const char *name)
{
    StrList words = {0};
    if (*name == '"' && shell_split(name, NULL, &words) && words.count == 1)
        name = words.items[0];
    return path_join(folder, name);
}

static bool add_printed(const char *folder, StrList arguments, StrList *paths)
{
    const ProcessResult result = git(folder, arguments, OUTPUT_CAPTURE_STDOUT);
    const StrList names = list_split(result.output, "\n");
    EACH (name, names)
        ADD(paths, listed_path(folder, *name));
    return !result.status;
}

static bool add_listed(const char *folder, StrList options, StrList *paths)
{
    StrList arguments = LIST("ls-files", "--exclude-standard");
    list_extend(&arguments, options);
    return add_printed(folder, arguments, paths);
}

// The copy is a worktree that its repository does not know of, so `git describe` and the like work in it.
static bool check_out(const char *checkout, const char *commit, const char *copy)
{
    const char *common = git_answer(checkout, LIST("rev-parse", "--git-common-dir"));
    if (!common || !file_replace(path_join(copy, ".git/HEAD"), bytes_of(str_concat(commit, "\n"))) ||
        !file_replace(path_join(copy, ".git/commondir"), bytes_of(path_join(checkout, common))))
        return false;
    const ProcessResult result =
        git(copy, LIST("--git-dir=.git", "--work-tree=.", "read-tree", "--reset", "-u", commit),
            OUTPUT_CAPTURE_BOTH);
    return !result.status || fail("git cannot copy %s of %s: %s", commit, checkout, str_trim(result.output));
}

// Lists the files of `commit`, with those of its submodules; and with a `prefix`, writes them below that.
static bool read_commit(const char *checkout, const char *commit, const char *prefix, Snapshot *snapshot)
{
    if (prefix && !check_out(checkout, commit, str_concat(prefix, checkout)))
        return false;
    const ProcessResult tree = git(checkout, LIST("ls-tree", "-r", commit), OUTPUT_CAPTURE_STDOUT);
    if (tree.status || !add_listed(checkout, LIST("--cached"), &snapshot->added) ||
        !add_listed(checkout, LIST("--others", "--ignored", "--directory"), &snapshot->ignored) ||
        !add_listed(checkout, LIST("--others"), &snapshot->untracked) ||
        !add_printed(checkout, LIST("diff-index", "--name-only", "--ignore-submodules=all", commit, "--"),
                     &snapshot->touched))
        return false;
    const StrList lines = list_split(tree.output, "\n");
    EACH (line, lines) {
        const char *tab = strchr(*line, '\t');
        if (!tab)
            continue;
        const char *path = listed_path(checkout, tab + 1);
        const char *inner = str_after(str_copy(*line, (size_t)(tab - *line)), SUBMODULE_MODE "commit ");
        if (!inner)
            ADD(&snapshot->files, path);
        else if (file_exists(path_join(path, ".git")) && !read_commit(path, inner, prefix, snapshot))
            return hint("fetch that commit of the submodule %s", path);
    }
    return true;
}

static void sort_out_files(Snapshot *snapshot)
{
    Map known = {0};
    EACH (path, snapshot->files) {
        map_add(&known, *path);
        if (!file_exists(*path))
            ADD(&snapshot->gone, *path);
    }
    StrList present = list_copy(snapshot->added);
    list_extend(&present, snapshot->untracked);
    snapshot->added = (StrList){0};
    EACH (path, present)
        if (map_add(&known, *path) && file_info(*path).is_regular)
            ADD(&snapshot->added, *path);
}

static void remove_least_used(const char *home)
{
    enum { MOST_COPIES = 8 };
    StrList by_age = {0};
    const StrList names = folder_names(home);
    EACH (name, names)
        if (!str_ends(*name, LOCK))
            ADD(&by_age,
                str_format("%020lld %s", (long long)file_info(path_join(home, *name)).modified, *name));
    list_sort(&by_age);
    for (size_t i = 0; i + MOST_COPIES < by_age.count; i++) {
        const char *copy = path_join(home, strchr(by_age.items[i], ' ') + 1);
        const int lock = file_try_lock(str_concat(copy, LOCK));
        if (lock < 0)
            continue;
        (void)file_remove(path_join(copy, "complete"));
        folder_remove(copy);
        (void)file_remove(str_concat(copy, LOCK));
        file_unlock(lock);
    }
}

static bool find_commit(const char *folder, Snapshot *snapshot)
{
    const char *name = snapshot->name;
    if (!program_on_path("git"))
        return fail("cannot find git on PATH, and \"%s\" is neither \"compiler\" nor \"pin\"", name);
    const ProcessResult top = git(folder, LIST("rev-parse", "--show-toplevel"), OUTPUT_CAPTURE_BOTH);
    if (top.status)
        return fail("%s is not in a git repository that can be read, so it has no revision \"%s\"", folder,
                    name) ||
               hint("git says: %s", str_trim(top.output)) ||
               hint("without git, the sides are \"compiler\" and \"pin\"");
    snapshot->top = path_real(LAST(list_split(top.output, "\n")));
    if (*name != '-')
        snapshot->commit = git_answer(
            snapshot->top, LIST("rev-parse", "--verify", "--quiet", str_concat(name, "^{commit}")));
    if (snapshot->commit && *snapshot->commit != '^')
        return true;
    fail("\"%s\" is no git revision of %s, and neither \"compiler\" nor \"pin\"", name, snapshot->top);
    if (str_equal(git_answer(snapshot->top, LIST("rev-parse", "--is-shallow-repository")), "true"))
        return hint("this clone is shallow: fetch the revision first");
    return false;
}

// A process that locked a file twice would wait for itself.
static bool lock_once(const char *copy)
{
    static Map locked;
    return !map_add(&locked, copy) || file_lock(str_concat(copy, LOCK)) >= 0;
}

bool snapshot_open(const char *folder, const char *revision, Snapshot *snapshot)
{
    *snapshot = (Snapshot){.name = revision};
    const char *toolkits = find_commit(folder, snapshot) ? toolkit_folders_home() : NULL;
    if (!toolkits)
        return false;
    const char *home = path_real(path_join(path_folder(toolkits), "revisions"));
    const char *copy = path_join(home, hash_name(str_concat(snapshot->top, snapshot->commit)));
    const char *mark = path_join(copy, "complete");
    snapshot->prefix = path_join(copy, "root");
    if (!folder_make(home) || !lock_once(copy))
        return false;
    const bool is_there = file_exists(mark);
    if (!is_there)
        folder_remove(copy);
    // Writing the mark again dates the folder.
    if (!read_commit(snapshot->top, snapshot->commit, is_there ? NULL : snapshot->prefix, snapshot) ||
        !file_replace(mark, bytes_of(snapshot->top)))
        return false;
    sort_out_files(snapshot);
    remove_least_used(home);
    return true;
}

bool snapshot_export(const Snapshot *snapshot, const char *prefix)
{
    return read_commit(snapshot->top, snapshot->commit, prefix, &(Snapshot){0});
}

const char *snapshot_path(const Snapshot *snapshot, const char *path)
{
    return str_concat(snapshot->prefix, path);
}

static bool link_path(const Snapshot *snapshot, const char *path, StrList own)
{
    const char *copy = snapshot_path(snapshot, path);
    bool holds_own = path_below(snapshot->top, path);
    EACH (each, own) {
        if (path_below(path, *each))
            return true;
        holds_own = holds_own || path_below(*each, path);
    }
    if (!holds_own)
        return folder_make(path_folder(copy)) &&
               (symlink(path, copy) == 0 || errno == EEXIST || fail_system("cannot make the link %s", copy));
    if (str_equal(path, snapshot->top))
        return true;
    const StrList names = folder_names(path);
    EACH (name, names)
        if (!link_path(snapshot, path_join(path, *name), own))
            return false;
    return true;
}

// Another build folder of the checkout may have asked for a link there.
static bool remove_links_to(const Snapshot *snapshot, const char *path)
{
    if (str_equal(path, "/"))
        return true;
    const char *copy = snapshot_path(snapshot, path);
    return remove_links_to(snapshot, path_folder(path)) && (!file_link_target(copy) || file_remove(copy));
}

bool snapshot_link(const Snapshot *snapshot, StrList paths, StrList own)
{
    EACH (path, own)
        if (!remove_links_to(snapshot, *path))
            return false;
    EACH (path, paths)
        if (!link_path(snapshot, *path, own))
            return false;
    return true;
}

// A folder that has once held such a file stays a folder of links, until something is to write there.
static StrList still_placed(const Snapshot *snapshot, StrList placed, StrList own)
{
    StrList kept = {0};
    EACH (path, placed) {
        const char *holder = NULL;
        EACH (folder, own)
            if (path_below(*path, *folder) && !path_below(snapshot->top, *folder))
                holder = snapshot_path(snapshot, *folder);
        if (!holder)
            ADD(&kept, *path);
        else if (str_equal(path_real(holder), holder))
            folder_remove(holder);
    }
    return kept;
}

bool snapshot_link_except(Snapshot *snapshot, StrList paths, StrList own, SnapshotFiles files)
{
    const char *list = path_join(path_folder(snapshot->prefix), "generated");
    StrList placed = still_placed(snapshot, file_lines(list), own);
    Map wanted = {0};
    EACH (file, files) {
        list_add_unique(&placed, file->path);
        map_add(&wanted, file->path);
    }
    StrList all_own = list_copy(own);
    list_extend(&all_own, placed);
    if (!file_update_lines(list, placed) || !snapshot_link(snapshot, paths, all_own))
        return false;
    EACH (file, files)
        if (!file_update(snapshot_path(snapshot, file->path), file->content))
            return false;
    EACH (path, placed) {
        if (map_get(&wanted, *path))
            continue;
        const bool is_shared = !list_has(snapshot->untracked, *path) && file_exists(*path);
        if (!file_remove(snapshot_path(snapshot, *path)) || (is_shared && !link_path(snapshot, *path, own)))
            return false;
    }
    snapshot->differences = (Map){0};
    return true;
}

bool snapshot_differs(Snapshot *snapshot, const char *path)
{
    if (!map_get(&snapshot->differences, path)) {
        const char *copy = snapshot_path(snapshot, path);
        const bool is_same =
            str_equal(path_real(copy), path_real(path)) ||
            (file_info(copy).size == file_info(path).size && str_equal(hash_file(copy), hash_file(path)));
        map_put(&snapshot->differences, path, is_same ? "" : "differs");
    }
    return *(const char *)map_get(&snapshot->differences, path);
}

bool snapshot_is_possible(const char *folder)
{
    return git_answer(folder, LIST("rev-parse", "--show-toplevel"));
}
