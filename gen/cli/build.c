// `cuninja build`, `gen`, and `step`, which only the generated rules call.
#include "base/arena.h"
#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/program.h"
#include "cli/options.h"
#include "edits/pins/orphans.h"
#include "model/toolchain/plan.h"
#include "rules/fresh/progress.h"
#include "run/folder/generate.h"
#include "run/folder/rules.h"
#include "run/step/step.h"
#include "workspace/building.h"

#include <stdio.h>

bool command_build(const Options *options)
{
    return building_by_name(options_gen_request(options), options_backend_run(options, options->operands));
}

// Plain Ninja and Make do not say where they were started, which is most often the project's root.
static void set_start_for_rules(Layout *layout)
{
    layout->start = str_or(environment_get(START_VARIABLE), layout->root);
}

bool command_gen(const Options *options)
{
    const GenRequest request = options_gen_request(options);
    BuildFolder folder;
    if (options->audit) {
        RulesState state = RULES_CURRENT;
        const bool ok = audit_for_make(request.build, &state);
        if (state != RULES_CURRENT)
            puts(state == RULES_SETTLED ? "cuninja_settled" : "cuninja_force");
        return ok;
    }
    // The check for orphans reads all units again, and gets the memory of the rules for that.
    ArenaMark *mark = arena_mark();
    const bool ok = generate(&request, options->regenerate ? GEN_FROM_RULES : GEN_EXPLICIT, &folder);
    arena_keep(mark);
    if (!ok)
        return false;
    Layout layout = layout_for_build(folder.layout.root, folder.layout.build);
    layout.start = str_duplicate(folder.layout.start);
    arena_release(mark);
    if (!options->regenerate) {
        orphans_warn(&layout);
        return true;
    }
    set_start_for_rules(&layout);
    return orphans_check(&layout);
}

bool command_step(StrList arguments)
{
    size_t kind = 0;
    while (kind + 1 < arguments.count && *arguments.items[kind] == '-')
        kind += 2;
    const StrList head = list_from(arguments.items, kind);
    const char *build = argv_value(head, "-B");
    const char *root = argv_value(head, "-C");
    if (!build || !root)
        return fail("`cuninja step` is for the generated rules") || hint("run `cuninja build`");
    Run run = {.layout = layout_for_build(path_join(path_real(build), root), build),
               .backend = backend_named(argv_value(head, "--for")),
               .command = str_or(argv_value(head, "--stamp"), "ninja"),
               .is_heavy = str_equal(argv_value(head, "--heavy"), "1")};
    if (!folder_enter(run.layout.root))
        return false;
    if (argv_value(head, "--say")) {
        printf("%s%s\n", argv_value(head, "--count") ? progress_next(&run.layout) : "",
               argv_value(head, "--say"));
        fflush(stdout);
    }
    set_start_for_rules(&run.layout);
    if (!str_equal(run.command, NESTED_STEP) &&
        !rules_check_version(&run.layout, argv_value(head, "--rules")))
        return false;
    if (!orphans_check(&run.layout) || !step_read(list_tail(arguments, kind), &run.step))
        return false;
    if (step_run(&run))
        return true;
    // Make names only the stamp, where Ninja names the output.
    if (argv_value(head, "--say"))
        fprintf(stderr, "FAILED: %s\n", layout_from_build(&run.layout, run.step.outputs.items[0]));
    return false;
}
