// The files that a build makes by other means than a compiler. Its description lacks their rules.
#include "adopt/import/imported.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "formats/host_flags.h"
#include "model/project/settings.h"
#include "model/project/sources.h"
#include "rules/fresh/reads.h"

#include <sys/stat.h>

typedef struct {
    StrList names;
    bool has_computed; // an #include takes its name from a macro
} Includes;

typedef struct {
    Imported *imported;
    int64_t build_start;
    Map includes; // Includes by path
    Map followed; // each file once for each search path
    StrList folders;
    const char *folders_key;
} IncludeSearch;

// By the change time, which `cp -p` and tar cannot set back. A new link to an old file counts too.
static bool is_new(const IncludeSearch *search, const char *path)
{
    struct stat link;
    const bool is_new_name =
        lstat(path, &link) == 0 &&
        (int64_t)link.st_ctim.tv_sec * NANOSECONDS + link.st_ctim.tv_nsec >= search->build_start;
    return is_new_name || file_info(path).changed >= search->build_start;
}

// Such a build writes files when it is configured too, which may be long ago.
static bool is_in_build_folder(const IncludeSearch *search, const char *path)
{
    for (const char *folder = path_folder(path); !path_below(search->imported->root, folder);
         folder = path_folder(folder))
        if (file_exists(path_join(folder, "CMakeCache.txt")) || file_exists(path_join(folder, "meson-info")))
            return true;
    return false;
}

static void note_if_new(const IncludeSearch *search, const char *path)
{
    const char *shown = path_local(search->imported->root, path);
    StrList *lost = &search->imported->lost;
    if (is_in_build_folder(search, path))
        list_add_unique(lost, str_format("the build generates %s; the description needs it from the old "
                                         "build folder until a \"configure\" or \"command\" target makes it",
                                         shown));
    else if (is_new(search, path))
        list_add_unique(lost,
                        str_format("the build generates %s; describe that with a \"command\" target", shown));
}

static const Includes *includes_of(IncludeSearch *search, const char *path)
{
    Includes *includes = map_get(&search->includes, path);
    if (includes)
        return includes;
    includes = NEW(Includes);
    *includes = (Includes){includes_of_source(path),
                           str_matches(str_or(file_text(path), ""), "^[ \t]*#[ \t]*include[ \t]+[A-Za-z_]")};
    map_put(&search->includes, path, includes);
    return includes;
}

static void note_new_headers(const IncludeSearch *search, const char *folder)
{
    const StrList names = folder_names(folder);
    EACH (name, names)
        if (source_is_header(*name))
            note_if_new(search, path_join(folder, *name));
}

// Conditions and the order of the search are not followed: a header too many does no harm here.
static void follow(IncludeSearch *search, const char *path)
{
    if (!file_info(path).is_regular || !map_add(&search->followed, str_concat(search->folders_key, path)))
        return;
    note_if_new(search, path);
    const Includes *includes = includes_of(search, path);
    StrList folders = LIST(path_folder(path));
    list_extend(&folders, search->folders);
    EACH (folder, folders) {
        EACH (name, includes->names)
            follow(search, path_join(*folder, *name));
        if (includes->has_computed)
            note_new_headers(search, *folder);
    }
}

static void follow_source(IncludeSearch *search, const ImportedSource *source)
{
    const char *root = search->imported->root;
    StrList forced = {0};
    search->folders = (StrList){0};
    EACH (flag, source->flags) {
        if (!flag->words.count)
            continue;
        const HostFlag first = host_flags_parse(flag->words).items[0];
        if (str_ends(flag->key, "includes"))
            ADD(&search->folders, path_join(root, LAST(flag->words)));
        else if (host_role_is_header_folder(first.role))
            ADD(&search->folders, path_join(root, first.value));
        else if (first.role == HOST_FORCED_HEADER)
            ADD(&forced, first.value);
    }
    search->folders_key = hash_list(search->folders);
    follow(search, path_join(root, source->path));
    EACH (name, forced) {
        follow(search, path_join(root, *name));
        EACH (folder, search->folders)
            follow(search, path_join(*folder, *name));
    }
}

void note_generated_inputs(Imported *imported, int64_t build_start)
{
    IncludeSearch search = {.imported = imported, .build_start = build_start};
    EACH (product, imported->products) {
        EACH (source, (*product)->sources)
            follow_source(&search, *source);
        EACH (flag, (*product)->flags)
            EACH (word, flag->words)
                if (str_equal(flag->key, "libs") && lib_is_path(*word))
                    note_if_new(&search, path_join(imported->root, *word));
    }
}
