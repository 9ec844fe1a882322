// How the user named the build folder to Ninja or Make. Both follow a link to it before they run anything,
// and the copies of a project may all have a link to one folder. Only the link tells which of them is meant.
#include "run/folder/build_folder.h"

#include "base/identity.h"
#include "base/path.h"
#include "formats/make_args.h"

// Where the back end may have been started. Not every program that changes its folder keeps PWD right.
static StrList starting_folders(pid_t driver)
{
    StrList folders = {0};
    const StrList variables = process_strings(driver, "environ");
    EACH (variable, variables)
        if (str_starts(*variable, "PWD=/"))
            ADD(&folders, str_after(*variable, "PWD="));
    ADD(&folders, path_real(str_format("/proc/%d/cwd", (int)process_parent(driver))));
    return folders;
}

const char *folder_as_called(const char *build)
{
    const pid_t driver = build_driver();
    if (!driver)
        return build;
    const char *here = path_cwd();
    const StrList starts = starting_folders(driver);
    StrList names = make_args_parse(process_strings(driver, "cmdline")).folders;
    ADD(&names, ".");
    EACH (start, starts) {
        EACH (name, names) {
            const char *named = path_join(*start, *name);
            if (!str_equal(path_real(named), here))
                continue;
            const char *folder = path_join(named, build);
            return str_equal(path_real(folder), path_real(build)) ? folder : build;
        }
    }
    return build;
}
