// `cuninja step`, which only the generated rules call.
#include "step/step.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "cli/options.h"
#include "toolchain/plan.h"

#include <stdio.h>
#include <stdlib.h>

bool command_step(StrList arguments)
{
    size_t kind = 0;
    while (kind + 1 < arguments.count && *arguments.items[kind] == '-')
        kind += 2;
    const StrList head = list_from(arguments.items, kind);
    const char *build = argv_value(head, "-B");
    const char *root = argv_value(head, "-C");
    const char *slots = argv_value(head, "--slots");
    if (!build || !root)
        return fail("`cuninja step` is for the generated rules") || hint("run `cuninja build`");
    Step step = {.layout = layout_for_build(path_join(path_real(build), root), build),
                 .driver = str_equal(argv_value(head, "--for"), "make") ? DRIVER_MAKE : DRIVER_NINJA,
                 .stamp = argv_value(head, "--stamp"),
                 .slots = slots ? strtoul(slots, NULL, 10) : 0};
    if (argv_value(head, "--say")) {
        puts(argv_value(head, "--say"));
        fflush(stdout);
    }
    if (!folder_enter(step.layout.root))
        return false;
    return step_parse(list_tail(arguments, kind), &step) && step_run(&step);
}
