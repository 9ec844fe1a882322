// `cuninja install`.
#include "base/diag.h"
#include "base/path.h"
#include "base/program.h"
#include "cli/building.h"
#include "install/copying.h"

#include <stdio.h>

static const char *destination(const Options *options)
{
    const char *prefix = path_join(path_cwd(), str_or(options->prefix, "/usr/local"));
    const char *stage = str_or(options->destdir, environment_get("DESTDIR"));
    return stage ? path_join(path_join(path_cwd(), stage), str_concat(".", prefix)) : prefix;
}

bool command_install(const Options *options)
{
    if (str_starts(str_or(options->prefix, ""), "~"))
        return fail("the shell has left the ~ in \"%s\"", options->prefix) ||
               hint("write --prefix ~/… without the =");
    const char *prefix = destination(options);
    BuildFolder folder;
    if (!building_prepare(options, &folder))
        return false;
    const InstallPlan plan = install_plan_read(&folder.layout);
    if (!plan.entries.count)
        return fail("the description marks nothing to install") ||
               hint("give a program or a library \"install\": true");
    if (str_equal(path_real(prefix), path_real(folder.layout.root)))
        return fail("the prefix is the project's own folder, where a source could be overwritten") ||
               hint("choose a folder below it, as with --prefix stage");
    StrList targets = {0};
    EACH (path, plan.needs)
        ADD(&targets, layout_from_build(&folder.layout, *path));
    Installed installed = {0};
    if (!building_run(&folder, options_backend_run(options, targets)) ||
        !install_entries(plan.entries, prefix, &installed))
        return false;
    EACH (path, installed.written)
        printf("installed %s\n", *path);
    EACH (path, installed.unchanged)
        printf("unchanged %s\n", *path);
    fflush(stdout);
    EACH (warning, plan.warnings)
        warn("%s", *warning);
    return true;
}
