#include "ship/install/copying.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/path.h"
#include "base/signals.h"
#include "ship/install/headers.h"
#include "ship/install/prebuilt.h"

#include <sys/stat.h>
#include <unistd.h>

enum { PLAIN_MODE = 0644, PROGRAM_MODE = 0755, ALL_MODES = 07777 };

static bool list_files(InstallEntries entries, const char *prefix, InstallEntries *files)
{
    EACH (entry, entries) {
        if (entry->kind == ENTRY_COPY) {
            PUSH(files,
                 {access(entry->from, X_OK) == 0 ? ENTRY_PROGRAM : ENTRY_FILE, entry->from, .to = entry->to});
        } else if (entry->kind == ENTRY_TREE || entry->kind == ENTRY_HEADERS) {
            if (!file_info(entry->from).is_folder)
                return fail(
                    "there is no folder %s, which the \"public\" \"includes\" of an installed library name",
                    entry->from);
            headers_list(entry, prefix, files);
        } else if (entry->kind != ENTRY_LIBRARY) {
            PUSH(files, *entry);
        }
    }
    return prebuilt_list(entries, files);
}

static bool is_copy(const InstallEntry *file)
{
    return file->kind == ENTRY_FILE || file->kind == ENTRY_PROGRAM;
}

static bool are_alike(const InstallEntry *a, const InstallEntry *b)
{
    if (a->kind != b->kind)
        return false;
    return str_equal(a->from, b->from) || (is_copy(a) && str_equal(hash_file(a->from), hash_file(b->from)));
}

static bool drop_repeats(InstallEntries all, InstallEntries *files)
{
    Map by_place = {0};
    EACH (file, all) {
        const InstallEntry *first = map_get(&by_place, file->to);
        if (first && !are_alike(first, file))
            return fail("both %s and %s would be installed as %s", first->from, file->from, file->to) ||
                   hint("rename one of them");
        if (!first)
            PUSH(files, *file);
        map_put(&by_place, file->to, file);
    }
    return true;
}

static bool check_place(const char *prefix, const char *path)
{
    const char *folder = path_real(path_folder(path));
    if (!path_below(folder, path_real(prefix)))
        return fail("%s leads out of the prefix, to %s", path_folder(path), folder) ||
               hint("remove the link, or choose another prefix");
    return file_link_target(path) || !file_info(path).is_folder ||
           fail("%s is a folder, and a file is to go there", path) ||
           hint("remove it, or choose another prefix");
}

static const char *draft_of(const char *path)
{
    return str_format("%s/.cuninja-%s", path_folder(path), hash_name(path_name(path)));
}

static bool has_mode(const char *path, mode_t mode)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) && (status.st_mode & ALL_MODES) == mode;
}

static bool start_draft(const char *path, Installed *result)
{
    ADD(&result->written, path);
    return folder_make(path_folder(path)) && file_remove(draft_of(path));
}

// A file that is right already keeps its date, so that its users need not rebuild.
static bool write_draft(const InstallEntry *file, const char *path, Installed *result)
{
    const mode_t mode = file->kind == ENTRY_PROGRAM ? PROGRAM_MODE : PLAIN_MODE;
    const bool is_link = file->kind == ENTRY_LINK;
    Bytes content = bytes_of(file->from);
    if (is_copy(file) && !file_load(file->from, &content))
        return false;
    if (is_link ? str_equal(file_link_target(path), file->from)
                : has_mode(path, mode) && file_holds(path, content)) {
        ADD(&result->unchanged, path);
        return true;
    }
    if (!start_draft(path, result))
        return false;
    if (is_link)
        return symlink(file->from, draft_of(path)) == 0 || fail_system("cannot make the link %s", path);
    return (file_write(draft_of(path), content) && chmod(draft_of(path), mode) == 0) ||
           fail_system("cannot write %s", path);
}

static bool write_all(InstallEntries files, const char *prefix, Installed *result)
{
    EACH (file, files)
        if (!write_draft(file, path_join(prefix, file->to), result))
            return false;
    EACH (path, result->written)
        if (!file_rename(draft_of(*path), *path))
            return false;
    return true;
}

bool install_entries(InstallEntries entries, const char *prefix, Installed *result)
{
    InstallEntries all = {0};
    InstallEntries files = {0};
    if (file_info(prefix).is_regular)
        return fail("the prefix %s is a file", prefix) || hint("name a folder; it need not exist");
    if (!list_files(entries, prefix, &all) || !drop_repeats(all, &files))
        return false;
    EACH (file, files)
        if (!check_place(prefix, path_join(prefix, file->to)))
            return false;
    // An interrupt waits for the end, and a limit on the size of files is an error like a full disk.
    HeldSignals held;
    if (!signals_hold(&held, HEED_UNLESS_IGNORED))
        return false;
    signal(SIGXFSZ, SIG_IGN);
    // Others must be able to enter the folders.
    const mode_t mask = umask(S_IWGRP | S_IWOTH);
    const bool ok = write_all(files, prefix, result);
    EACH (path, result->written)
        if (!ok)
            unlink(draft_of(*path));
    umask(mask);
    signals_release(&held);
    return ok;
}
