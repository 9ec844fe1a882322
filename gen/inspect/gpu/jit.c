#include "inspect/gpu/jit.h"

#include "adopt/wrapper/preload/intercept.h"
#include "adopt/wrapper/search.h"
#include "adopt/wrapper/toolkit_folder.h"
#include "base/path.h"
#include "base/program.h"
#include "workspace/workspace.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static bool has_torch_builds(void)
{
    const char *cache =
        str_or(environment_get("XDG_CACHE_HOME"), path_join(str_or(environment_get("HOME"), "/"), ".cache"));
    Found found = {0};
    search_below(str_or(environment_get("TORCH_EXTENSIONS_DIR"), path_join(cache, "torch_extensions")),
                 &found);
    return found.folders.count;
}

// A user's compiled program builds nothing, and under AddressSanitizer it refuses the library that exec
// preloads.
static bool is_compiled_program(const char *name)
{
    char start[SELFMAG];
    if (!strchr(name, '/') || str_starts(path_name(name), "python"))
        return false;
    const int file = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    const bool is_elf = read(file, start, sizeof start) == SELFMAG && memcmp(start, ELFMAG, SELFMAG) == 0;
    close(file);
    return is_elf;
}

bool jit_keep_edits(const Query *query, StrList command)
{
    if (environment_get(WRAPPER_VARIABLE) || is_compiled_program(command.items[0]))
        return true;
    return !(workspace_wrapper_folders(query).count || has_torch_builds()) || redirect_to_wrapper();
}
