#include "ship/install/prebuilt.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "formats/binary/shared_object.h"
#include "model/project/install_options.h"
#include "model/toolchain/libraries.h"

#include <string.h>

typedef struct {
    InstallEntries *files;
    Map linked; // the sonames of those that the installed binaries are linked with
    Map loaded; // those that they load themselves; a linker may drop a library that they do not call
    bool has_failed;
    Map placed; // by the path from the prefix
} LibrarySearch;

static void add_needed(LibrarySearch *search, const InstallEntry *library);

static void place(LibrarySearch *search, InstallEntry library)
{
    if (!map_add(&search->placed, library.to))
        return;
    PUSH(search->files, {ENTRY_PROGRAM, library.from, .to = library.to});
    add_needed(search, &library);
}

static bool holds(const char *folder, const char *name)
{
    return file_info(path_join(folder, name)).is_regular && !folder_holds_stubs(folder);
}

// The library keeps its run path, so what it needs goes where that leads.
static bool place_by_origin(LibrarySearch *search, const InstallEntry *library, StrList run_path,
                            const char *name)
{
    EACH (folder, run_path) {
        const char *way = run_path_from_origin(*folder);
        if (!way)
            continue;
        const char *from = path_join(path_folder(library->from), way);
        const char *to = install_folder_spelling(path_join(path_folder(library->to), way));
        if (to && holds(from, name)) {
            place(search, (InstallEntry){ENTRY_LIBRARY, path_join(from, name), path_join(to, name),
                                         .searched = library->searched});
            return true;
        }
    }
    return false;
}

static void place_beside(LibrarySearch *search, const InstallEntry *library, StrList run_path,
                         const char *name)
{
    StrList folders = {0};
    bool looks_beside = false;
    EACH (folder, run_path) {
        const char *way = run_path_from_origin(*folder);
        looks_beside = looks_beside || (way && str_equal(path_join(".", way), "."));
        ADD(&folders, way ? path_join(path_folder(library->from), way) : path_below(*folder, path_cwd()));
    }
    list_extend(&folders, library->searched);
    EACH (folder, folders) {
        if (!holds(*folder, name))
            continue;
        if (!looks_beside && !search->has_failed) {
            search->has_failed = true;
            fail("%s needs %s, but has no run path that leads to it in the prefix", library->from, name);
            hint(
                "link it with the run path $ORIGIN, or name %s in \"libs\" too, after \"-Wl,--no-as-needed\"",
                path_join(*folder, name));
        }
        place(search,
              (InstallEntry){ENTRY_LIBRARY, path_join(*folder, name),
                             path_join(path_folder(library->to), name), .searched = library->searched});
        return;
    }
}

static const char *soname_of(const InstallEntry *entry)
{
    return path_name(str_or(shared_object_read(entry->from).soname, entry->to));
}

static bool comes_with(const LibrarySearch *search, const InstallEntry *library, const char *name)
{
    return map_get(&search->linked, name) &&
           (map_get(&search->loaded, name) || !map_get(&search->loaded, soname_of(library)));
}

static void add_needed(LibrarySearch *search, const InstallEntry *library)
{
    const SharedObject object = shared_object_read(library->from);
    EACH (name, object.needed)
        if (!strchr(*name, '/') && !place_by_origin(search, library, object.run_path, *name) &&
            !soname_is_systems(*name) && !comes_with(search, library, *name))
            place_beside(search, library, object.run_path, *name);
}

bool prebuilt_list(InstallEntries entries, InstallEntries *files)
{
    LibrarySearch search = {.files = files};
    EACH (entry, entries)
        if (entry->kind == ENTRY_LIBRARY || entry->kind == ENTRY_PROGRAM)
            map_add(&search.linked, soname_of(entry));
    EACH (entry, entries) {
        if (entry->kind != ENTRY_PROGRAM)
            continue;
        const StrList needed = shared_object_read(entry->from).needed;
        EACH (name, needed)
            map_add(&search.loaded, *name);
    }
    EACH (entry, entries) {
        if (entry->kind != ENTRY_LIBRARY)
            continue;
        InstallEntry library = *entry;
        library.to = path_join(path_folder(entry->to), soname_of(entry));
        // Even for the second time, so that two different files of one name are noticed.
        PUSH(files, {ENTRY_PROGRAM, library.from, .to = library.to});
        if (!str_equal(library.to, entry->to))
            PUSH(files, {ENTRY_LINK, path_name(library.to), .to = entry->to});
        place(&search, library);
    }
    return !search.has_failed;
}
