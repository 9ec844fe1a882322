// `cuninja install`.
#include "base/diag.h"
#include "base/path.h"
#include "base/program.h"
#include "cli/options.h"
#include "ship/install/copying.h"
#include "ship/install/owner.h"
#include "workspace/building.h"

#include <stdio.h>

static const char *destination(const Options *options)
{
    const char *prefix = path_join(path_cwd(), str_or(options->prefix, "/usr/local"));
    const char *stage = str_or(options->destdir, environment_get("DESTDIR"));
    return stage ? path_join(path_join(path_cwd(), stage), str_concat(".", prefix)) : prefix;
}

static bool build_plan(const Options *options, const char *prefix, InstallPlan *plan)
{
    BuildFolder folder;
    if (!building_prepare(options_gen_request(options), &folder))
        return false;
    *plan = install_plan_read(&folder.layout);
    StrList targets = {0};
    EACH (path, plan->needs)
        ADD(&targets, layout_from_build(&folder.layout, *path));
    return install_plan_check(&folder.layout, plan, prefix) &&
           building_run(&folder, options_backend_run(options, targets));
}

bool command_install(const Options *options)
{
    if (str_starts(str_or(options->prefix, ""), "~"))
        return fail("the shell has not expanded the ~ in \"%s\"", options->prefix) ||
               hint("write --prefix ~/… without the =");
    const char *prefix = destination(options);
    Credentials own = {0};
    InstallPlan plan = {0};
    Installed installed = {0};
    if (!owner_become(query_build(&options->query), &own) || !build_plan(options, prefix, &plan) ||
        !owner_leave(&own) || !install_entries(plan.entries, prefix, &installed))
        return false;
    EACH (path, installed.written)
        printf("installed %s\n", *path);
    EACH (path, installed.unchanged)
        printf("unchanged %s\n", *path);
    return true;
}
