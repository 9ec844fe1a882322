#include "ship/install/copying.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/path.h"
#include "base/signals.h"
#include "formats/binary/elf.h"
#include "model/project/files.h"
#include "model/project/sources.h"

#include <sys/stat.h>
#include <unistd.h>

enum { PLAIN_MODE = 0644, PROGRAM_MODE = 0755, ALL_MODES = 07777 };

// An earlier install, under another prefix.
static bool is_installed_tree(const char *folder)
{
    return file_exists(path_join(folder, "lib/pkgconfig")) && file_exists(path_join(folder, "lib/cmake"));
}

// One without an extension, as Eigen has them, is known by its text.
static bool is_header(const char *path)
{
    enum { LARGEST = 16 * 1024 * 1024 };
    if (*path_extension(path))
        return source_is_header(path);
    return file_info(path).size < LARGEST && !str_starts(str_or(file_text(path), "#!"), "#!") &&
           str_matches(str_or(file_text(path), ""), "^#[ \t]*(include[ \t]*[<\"]|pragma once|endif)");
}

// It follows links, as a compiler would. `open` holds the real paths of the folders above.
static void add_tree(const InstallEntry *tree, StrList open, InstallEntries *files)
{
    if (list_has(open, path_real(tree->from)))
        return;
    open = list_copy(open);
    ADD(&open, path_real(tree->from));
    const StrList names = folder_names(tree->from);
    EACH (name, names) {
        const InstallEntry inner = {tree->kind, path_join(tree->from, *name), path_join(tree->to, *name)};
        const FileInfo info = file_info(inner.from);
        if (**name == '.')
            continue;
        if (info.is_folder && !folder_is_not_sources(inner.from) && !is_installed_tree(inner.from))
            add_tree(&inner, open, files);
        else if (info.is_regular && (tree->kind == ENTRY_TREE || is_header(inner.from)))
            PUSH(files, {ENTRY_FILE, inner.from, inner.to});
    }
}

static bool add_library(const InstallEntry *library, InstallEntries *files)
{
    Bytes content;
    if (!file_load(library->from, &content))
        return false;
    const Elf elf = elf_read(content);
    const char *soname = path_name(str_or(elf_soname(&elf), library->to));
    PUSH(files, {ENTRY_PROGRAM, library->from, path_join("lib", soname)});
    if (!str_equal(soname, path_name(library->to)))
        PUSH(files, {ENTRY_LINK, soname, library->to});
    return true;
}

static bool list_files(InstallEntries entries, const char *prefix, InstallEntries *files)
{
    EACH (entry, entries) {
        if (entry->kind == ENTRY_LIBRARY) {
            if (!add_library(entry, files))
                return false;
        } else if (entry->kind != ENTRY_TREE && entry->kind != ENTRY_HEADERS) {
            PUSH(files, *entry);
        } else if (file_info(entry->from).is_folder) {
            // The prefix may lie in a folder that is being copied.
            const bool is_prefix = str_equal(path_real(entry->from), path_real(prefix));
            add_tree(entry,
                     LIST(path_real(path_join(prefix, "include")), is_prefix ? NULL : path_real(prefix)),
                     files);
        } else {
            return fail(
                "there is no folder %s, which the \"public\" \"includes\" of an installed library name",
                entry->from);
        }
    }
    return true;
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
