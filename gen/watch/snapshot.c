#include "watch/snapshot.h"

#include "base/file.h"
#include "base/path.h"
#include "model/probe/accesses.h"
#include "model/toolchain/names.h"
#include "rules/fresh/disk.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdalign.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#define BARREN_FOLDERS "node_modules site-packages __pycache__ CMakeFiles meson-private"

typedef struct {
    FolderScanner *scanner;
    WatchSnapshot snapshot;
    Map watched, passed, listed;
} Walk;

static void watch(Walk *walk, const char *folder);

// A watch stays with its folder. So where a folder above it is swapped, or a link on the way to it gets
// another target, only that folder or link can tell. Their other events would make all of /tmp or a home
// start snapshots.
static void watch_way(Walk *walk, const char *path)
{
    const uint32_t events = IN_MOVE_SELF | IN_DELETE_SELF | IN_DONT_FOLLOW | IN_MASK_ADD;
    FolderScanner *scanner = walk->scanner;
    for (; scanner->inotify >= 0 && map_add(&walk->passed, path); path = path_folder(path)) {
        const int error = inotify_add_watch(scanner->inotify, path, events) < 0 ? errno : 0;
        if (error == ENOSPC)
            scanner->trouble = error;
        if (error == ENOENT)
            watch(walk, path_folder(path));
        const char *target = file_link_target(path);
        if (target)
            watch_way(walk, path_join(path_real(path_folder(path)), target));
    }
}

// While it is missing, the folder that would see it come.
static void watch(Walk *walk, const char *folder)
{
    // Not IN_MODIFY: a file is half written until it is closed.
    const uint32_t events =
        IN_CLOSE_WRITE | IN_ATTRIB | IN_CREATE | IN_DELETE | IN_MOVE | IN_MOVE_SELF | IN_DELETE_SELF;
    FolderScanner *scanner = walk->scanner;
    if (scanner->inotify < 0 || !map_add(&walk->watched, folder))
        return;
    watch_way(walk, folder);
    if (inotify_add_watch(scanner->inotify, folder, events | IN_ONLYDIR) >= 0)
        return;
    if (errno == ENOENT || errno == ENOTDIR)
        watch(walk, path_folder(folder));
    else if (errno != EACCES)
        scanner->trouble = errno;
}

static bool is_output(const WatchList *watch_list, const char *path)
{
    for (; !str_among(path, "/ ."); path = path_folder(path))
        if (map_get(&watch_list->outputs, path))
            return true;
    return false;
}

static void add_file(Walk *walk, const char *path, bool is_bystander)
{
    const FileInfo info = file_info(path);
    if (!info.is_regular || map_get(&walk->snapshot.signatures, path))
        return;
    ADD(&walk->snapshot.paths, path);
    map_put(&walk->snapshot.signatures, path, info_signature(info));
    if (is_bystander)
        map_add(&walk->snapshot.bystanders, path);
}

static void add_found(Walk *walk, const char *folder, const char *name)
{
    const WatchList *watch_list = walk->scanner->watch_list;
    const char *path = path_join(folder, name);
    if (map_get(&watch_list->outputs, path))
        return;
    const bool records_know_all = !watch_list->has_failed && !watch_list->is_users_build;
    // A failure may be for want of any file.
    const bool may_be_wanted = map_get(&watch_list->names, name) || watch_list->has_failed;
    if (watch_list_covers(watch_list, folder, name))
        add_file(walk, path, records_know_all);
    else if (may_be_wanted && !name_is_scratch(name))
        add_file(walk, path, true);
}

// A folder that has come since the build began may hold what a pattern matches, or pins.
static bool is_new_folder(FolderScanner *scanner, const char *path)
{
    if (scanner->has_snapshot)
        return !map_get(&scanner->old_folders, path);
    if (file_info(path).changed >= scanner->watch_list->start)
        return true;
    map_add(&scanner->old_folders, path);
    return false;
}

static bool is_barren(const char *folder)
{
    const char *name = path_name(folder);
    return *name == '.' || str_among(name, BARREN_FOLDERS) ||
           file_exists(path_join(folder, STATE_FOLDER "/folder.json"));
}

static void list_folder(Walk *walk, const char *folder, bool is_tree)
{
    if (is_output(walk->scanner->watch_list, folder) || !map_add(&walk->listed, folder))
        return;
    watch(walk, folder);
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    StrList subfolders = {0};
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        const char *path = str_format("%s/%s", folder, entry->d_name);
        const bool is_folder =
            entry->d_type == DT_DIR ||
            (entry->d_type == DT_UNKNOWN && file_info(path).is_folder && !file_link_target(path));
        if (!is_folder)
            add_found(walk, folder, path_name(path));
        else if (!is_barren(path) && (is_tree || is_new_folder(walk->scanner, path)))
            ADD(&subfolders, path);
    }
    closedir(listing);
    EACH (subfolder, subfolders)
        list_folder(walk, *subfolder, is_tree);
}

WatchSnapshot snapshot_take(FolderScanner *scanner)
{
    const WatchList *watch_list = scanner->watch_list;
    Walk walk = {.scanner = scanner};
    EACH (input, watch_list->inputs) {
        const char *path = (*input)->path;
        if (!(*input)->editable_in && !(*input)->is_generated && is_output(watch_list, path))
            continue;
        watch(&walk, path_folder(path));
        if (file_link_target(path))
            watch_way(&walk, path);
        add_file(&walk, path, false);
    }
    EACH (tree, watch_list->trees)
        list_folder(&walk, *tree, true);
    EACH (folder, watch_list->folders)
        list_folder(&walk, *folder, false);
    scanner->has_snapshot = true;
    return walk.snapshot;
}

StrList snapshot_changes(const WatchSnapshot *before, const WatchSnapshot *now)
{
    StrList changes = {0};
    EACH (path, now->paths) {
        const char *old = map_get(&before->signatures, *path);
        if (!old || (!map_get(&now->bystanders, *path) && !str_equal(old, map_get(&now->signatures, *path))))
            ADD(&changes, *path);
    }
    EACH (path, before->paths)
        if (!map_get(&now->signatures, *path) && !map_get(&before->bystanders, *path))
            ADD(&changes, *path);
    return changes;
}

static StrList unexplained(WriteLog log, StrList changes)
{
    if (!log.path || !changes.count)
        return changes;
    const Accesses writes = accesses_read(log.path);
    StrList saves = {0};
    EACH (path, changes)
        if (!accesses_explain(&writes, *path, log.start))
            ADD(&saves, *path);
    return saves;
}

// At the lowest priority, a write may be logged long after it is seen. A file with a draft has no edit, so
// this cannot be one that the user has taken back.
static bool is_whole_compiles(const FolderScanner *scanner, const char *path)
{
    return scanner->drafted.count && list_has(scanner->drafted, path_real(path)) &&
           str_equal(str_or(file_text(path), ""), file_text(compiled_ptx_path(path)));
}

StrList snapshot_saves(const FolderScanner *scanner, const WatchSnapshot *before, const WatchSnapshot *now)
{
    const StrList changes = snapshot_changes(before, now);
    StrList others = {0};
    EACH (path, changes)
        if (!is_whole_compiles(scanner, *path))
            ADD(&others, *path);
    return unexplained(scanner->run_log, unexplained(scanner->whole_log, others));
}

static bool is_of_interest(const WatchList *watch_list, const struct inotify_event *event)
{
    // An overflow of the queue has no name either.
    if (!event->len || map_get(&watch_list->names, event->name))
        return true;
    if (name_is_scratch(event->name))
        return false;
    // The name alone cannot tell whether a pattern matches a new file.
    return (event->mask & (IN_CREATE | IN_MOVED_TO | IN_ISDIR)) ||
           watch_list_covers(watch_list, "/" PINS_FOLDER, event->name);
}

bool snapshot_is_due(const FolderScanner *scanner)
{
    enum { EVENTS_AT_ONCE = 64 };
    alignas(struct inotify_event) char events[EVENTS_AT_ONCE * (sizeof(struct inotify_event) + NAME_MAX + 1)];
    bool is_due = false;
    for (ssize_t size = 0; (size = read(scanner->inotify, events, sizeof events)) > 0;) {
        for (size_t at = 0; at < (size_t)size;) {
            const struct inotify_event *event = (const void *)(events + at);
            is_due = is_due || is_of_interest(scanner->watch_list, event);
            at += sizeof *event + event->len;
        }
    }
    return is_due;
}
