#include "graph/frontend_rule.h"

static bool has_launcher(const Recipe *recipe, const char *launcher, const RecipeStep *step)
{
    // sccache loses the output of an LTO compile, and knows no cudafe++.
    return step->tool == TOOL_CICC && launcher && !recipe->lto && recipe->request.product != PRODUCT_OPTIXIR;
}

static StrList preprocess_command(const Recipe *recipe, const char *launcher, const RecipeStep *step)
{
    StrList command = list_copy(step->preprocess);
    // Under -g the preprocessor names the working folder, which no other checkout shares.
    if (has_launcher(recipe, launcher, step) && !list_has(step->argv, SOURCE_PATH_BLANK) &&
        list_has(command, "-g"))
        ADD(&command, "-fno-working-directory");
    return command;
}

void shape_frontend(const Recipe *recipe, const char *launcher, const RecipeStep *step, Rule *rule)
{
    rule->kind = STEP_FRONTEND;
    rule->label = rule_label(step->tool == TOOL_CICC ? "PTX" : "CUDAFE", step->arch);
    rule->heavy = true;
    ADD(&rule->options, "--module", MODULE_BLANK);
    list_add_each(&rule->options, "--env", recipe->plan.environment);
    // cudafe++ roams a large heap, and runs faster on huge pages. cicc has an allocator of its own.
    if (step->tool == TOOL_CUDAFE)
        ADD(&rule->options, "--env", "GLIBC_TUNABLES+=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x4000000");
    if (has_launcher(recipe, launcher, step))
        ADD(&rule->options, "--launcher", launcher);
    rule->command = preprocess_command(recipe, launcher, step);
    ADD(&rule->command, THEN);
    list_extend(&rule->command, step->argv);
}
