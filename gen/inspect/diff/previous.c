#include "inspect/diff/previous.h"

#include "base/arena.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "inspect/sides/cubins.h"
#include "model/unit/last_build.h"
#include "run/step/usage.h"

static SideCubin as_built(SideCubin cubin)
{
    if (cubin.ptxas)
        cubin.cubin = path_join(cubin.root, cubin.ptxas->cubin);
    cubin.ptx = NULL;
    return cubin;
}

// The paths of its layout count from its root.
static LastBuild last_build_of(const Workspace *workspace)
{
    Layout layout = workspace->folder.layout;
    layout.state = path_join(layout.root, layout.state);
    return last_build_read(&layout);
}

static LastBuild latest_build(SideCubins present, const Workspace **owner)
{
    LastBuild latest = {0};
    EACH (cubin, present) {
        if (cubin > present.items && cubin->workspace == cubin[-1].workspace)
            continue;
        const LastBuild build = last_build_of(cubin->workspace);
        if (!*owner || build.time > latest.time) {
            latest = build;
            *owner = cubin->workspace;
        }
    }
    return latest;
}

bool previous_cubins(SideCubins present, const char *arch, SideCubins *previous)
{
    const Workspace *owner = NULL;
    LastBuild latest = latest_build(present, &owner);
    // Under the nvcc wrapper, the last build is the previous one until the sources' changes are built.
    EACH (cubin, present)
        if (!str_equal(as_built(*cubin).cubin, cubin->cubin))
            latest.id = NULL;
    EACH (cubin, present) {
        SideCubin old = as_built(*cubin);
        const UsageRecord record = usage_read(old.cubin);
        if (latest.id && str_equal(record.build, latest.id)) {
            old.cubin = previous_cubin_path(old.cubin);
            if (!file_exists(old.cubin) && record.before.functions.count)
                return fail("the previous build's code of %s is gone, as after a clean",
                            unit_label(old.unit)) ||
                       hint("name a side: a git revision such as HEAD, \"compiler\" or \"pin\"");
        }
        if (file_exists(old.cubin))
            PUSH(previous, old);
    }
    const SideCubins removed = cubins_list(&(SideScope){owner, latest.removed, .arch = arch});
    EACH (cubin, removed)
        if (file_exists(cubin->cubin) && !side_counterpart(present, cubin))
            PUSH(previous, *cubin);
    return previous->count || fail("there is no previous build to compare with: this is the first") ||
           hint("name a side: a git revision such as HEAD, \"compiler\" or \"pin\"");
}
