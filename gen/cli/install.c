// `cuninja install`.
#include "base/diag.h"
#include "base/path.h"
#include "base/program.h"
#include "cli/options.h"
#include "ship/install/copying.h"
#include "ship/install/owner.h"
#include "workspace/building.h"

#include <stdio.h>

static bool read_options(const Options *options, InstallOptions *install)
{
    if (str_starts(str_or(options->prefix, ""), "~"))
        return fail("the shell has not expanded the ~ in \"%s\"", options->prefix) ||
               hint("write --prefix ~/… without the =");
    const char *prefix = path_join(path_cwd(), str_or(options->prefix, "/usr/local"));
    const char *stage = str_or(options->destdir, environment_get("DESTDIR"));
    *install = (InstallOptions){prefix, prefix, .no_absolute_rpath = options->no_absolute_rpath};
    if (stage)
        install->destination = path_join(path_join(path_cwd(), stage), str_concat(".", prefix));
    return !options->libdir || install_set_libdir(install, options->libdir);
}

static bool build_plan(const Options *options, const InstallOptions *install, InstallPlan *plan)
{
    BuildFolder folder;
    GenRequest request = options_gen_request(options);
    request.install = install;
    if (!building_prepare(request, &folder))
        return false;
    *plan = install_plan_read(&folder.layout);
    StrList targets = {0};
    EACH (path, plan->needs)
        ADD(&targets, layout_from_build(&folder.layout, *path));
    // Without a target, the back end would build its defaults.
    return install_plan_check(&folder.layout, plan, install->destination) &&
           (!targets.count || building_run(&folder, options_backend_run(options, targets)));
}

bool command_install(const Options *options)
{
    InstallOptions install = {0};
    Credentials own = {0};
    InstallPlan plan = {0};
    Installed installed = {0};
    if (!read_options(options, &install) || !owner_become(query_build(&options->query), &own) ||
        !build_plan(options, &install, &plan) || !owner_leave(&own) ||
        !install_entries(plan.entries, install.destination, &installed))
        return false;
    EACH (path, installed.written)
        printf("installed %s\n", *path);
    EACH (path, installed.unchanged)
        printf("unchanged %s\n", *path);
    return true;
}
