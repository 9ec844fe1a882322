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
    Map linked; // the sonames of those that the installed binaries load themselves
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

// What follows $ORIGIN, or NULL.
static const char *way_from_origin(const char *folder)
{
    const char *rest = str_after(str_replace(folder, "${ORIGIN}", "$ORIGIN"), "$ORIGIN");
    return rest && (!*rest || *rest == '/') ? str_concat(".", rest) : NULL;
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
        const char *way = way_from_origin(*folder);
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
        const char *way = way_from_origin(*folder);
        looks_beside = looks_beside || (way && str_equal(path_join(".", way), "."));
        ADD(&folders, way ? path_join(path_folder(library->from), way) : path_below(*folder, path_cwd()));
    }
    list_extend(&folders, library->searched);
    EACH (folder, folders) {
        if (!holds(*folder, name))
            continue;
        if (!looks_beside)
            warn("%s loads %s, but has no run path that leads to it in the prefix; name %s in \"libs\" too, "
                 "after \"-Wl,--no-as-needed\"",
                 library->from, name, path_join(*folder, name));
        place(search,
              (InstallEntry){ENTRY_LIBRARY, path_join(*folder, name),
                             path_join(path_folder(library->to), name), .searched = library->searched});
        return;
    }
}

static void add_needed(LibrarySearch *search, const InstallEntry *library)
{
    const SharedObject object = shared_object_read(library->from);
    EACH (name, object.needed)
        if (!strchr(*name, '/') && !place_by_origin(search, library, object.run_path, *name) &&
            !map_get(&search->linked, *name))
            place_beside(search, library, object.run_path, *name);
}

static const char *soname_of(const InstallEntry *entry)
{
    return path_name(str_or(shared_object_read(entry->from).soname, entry->to));
}

void prebuilt_list(InstallEntries entries, InstallEntries *files)
{
    LibrarySearch search = {.files = files};
    EACH (entry, entries)
        if (entry->kind == ENTRY_LIBRARY || entry->kind == ENTRY_PROGRAM)
            map_add(&search.linked, soname_of(entry));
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
}
