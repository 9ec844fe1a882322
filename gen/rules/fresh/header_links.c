// GCC reports a header in a system folder by its real path, if that is shorter. The link through which it
// found the header is an input too, since it may be repointed.
#include "rules/fresh/reads.h"

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"

#include <string.h>

// A link most often has its target's name, and that also covers an #include that takes a macro.
static void add_endings(const char *path, StrList *spellings)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        ADD(spellings, slash + 1);
}

static void search(const Layout *layout, const char *folder, StrList spellings, const Map *headers,
                   StrList *aliases)
{
    Map listing = {0};
    const StrList names = folder_names(folder);
    EACH (name, names)
        map_add(&listing, *name);
    EACH (spelling, spellings) {
        if (!map_get_bytes(&listing, (Bytes){*spelling, strcspn(*spelling, "/")}))
            continue;
        const char *path = path_join(folder, *spelling);
        if (!map_get(headers, path) && file_exists(path) && map_get(headers, path_real(path)))
            ADD(aliases, layout_path(layout, path));
    }
}

StrList header_links(const Layout *layout, StrList headers, StrList folders, StrList spellings)
{
    Map reported = {0};
    spellings = list_copy(spellings);
    EACH (header, headers) {
        const char *path = path_join(layout->root, *header);
        map_add(&reported, path);
        add_endings(path, &spellings);
    }
    spellings = list_unique(spellings);
    // Links on the way to a folder are judged with the folder.
    StrList searched = list_unique(folders);
    EACH (folder, searched)
        *folder = path_real(*folder);
    searched = list_unique(searched);
    StrList aliases = {0};
    EACH (folder, searched)
        search(layout, *folder, spellings, &reported, &aliases);
    return aliases;
}
