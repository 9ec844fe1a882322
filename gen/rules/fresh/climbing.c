// A header's name that begins with ".." or "/" leads out of the folders in which it is searched.
#include "rules/fresh/reads.h"

#include "base/file.h"
#include "base/path.h"

#include <string.h>

#define UP "../"

// The "../../" with which it begins, or "".
static const char *way_up(const char *name)
{
    name = strstr(name, UP) ? path_join(".", name) : "";
    const char *rest = name;
    while (str_starts(rest, UP))
        rest += strlen(UP);
    return str_copy(name, (size_t)(rest - name));
}

bool name_climbs(const char *name)
{
    return strstr(name, UP) && *way_up(name);
}

bool climbs_past_includer(const char *includer, const char *name)
{
    return name_climbs(name) && !file_info(str_format("%s/%s", path_folder(includer), name)).is_regular;
}

StrList folders_climbed_to(const Layout *layout, StrList probes, StrList folders, StrList headers)
{
    StrList found = {0};
    StrList ways = {0};
    EACH (probe, probes) {
        if (**probe == '/')
            ADD(&found, layout_path(layout, path_real(path_folder(*probe))));
        else if (name_climbs(*probe))
            list_add_unique(&ways, way_up(*probe));
    }
    if (!ways.count)
        return found;
    folders = list_copy(folders);
    EACH (header, headers)
        ADD(&folders, path_folder(*header));
    folders = list_unique(folders);
    EACH (folder, folders) {
        const char *real = path_real(*folder);
        EACH (way, ways)
            ADD(&found, layout_path(layout, path_join(real, *way)));
    }
    return found;
}
