#include "model/toolchain/recipe.h"

#include "base/arena.h"
#include "base/diag.h"
#include "base/hash.h"
#include "base/layout.h"
#include "base/shell.h"
#include "model/toolchain/nvcc_syntax.h"
#include "model/toolchain/rewrite.h"

#include <string.h>

static const struct {
    const char *mode, *extension;
} products[] = {
    [PRODUCT_OBJECT] = {"-c", ".o"},
    [PRODUCT_PTX] = {"-ptx", ".ptx"},
    [PRODUCT_CUBIN] = {"-cubin", ".cubin"},
    [PRODUCT_FATBIN] = {"-fatbin", ".fatbin"},
    [PRODUCT_OPTIXIR] = {"--optix-ir", ".optixir"},
    [PRODUCT_DEVICE_LINK] = {"-dlink", ".o"},
};

const char *product_extension(Product product)
{
    return products[product].extension;
}

// nvcc may act on a flag that it passes on, so it gets to see each one that it can carry.
static void add_passed_flags(StrList *question, const char *option, StrList flags, StrList *hidden)
{
    EACH (flag, flags) {
        if (shell_is_plain(*flag) && !strchr(*flag, ',')) {
            ADD(question, option, *flag);
        } else {
            ADD(question, option, hidden_flag_name(hidden->count));
            ADD(hidden, *flag);
        }
    }
}

static StrList question_for(const Request *request, StrList *hidden)
{
    StrList question = {0};
    if (request->product != PRODUCT_DEVICE_LINK && !request->from_ptx)
        ADD(&question, "-I" PLAN_INCLUDES, "-D" PLAN_DEFINES);
    add_passed_flags(&question, "-Xcompiler", request->host_flags, hidden);
    add_passed_flags(&question, "-Xptxas", request->ptxas_flags, hidden);
    add_passed_flags(&question, "-Xnvlink", request->nvlink_flags, hidden);
    list_extend(&question, request->nvcc_flags);
    ADD(&question, products[request->product].mode, planned_input(request), "-o",
        str_concat(PLAN_RESULT, product_extension(request->product)));
    return question;
}

bool nvcc_carries_path(const char *path)
{
    return !strpbrk(path, "\"$`\\,") ||
           fail("nvcc cannot carry the path \"%s\", and this file must be compiled by plain nvcc", path) ||
           hint("use a name with none of \" $ ` \\ ,");
}

static void add_shell_words(StrList *flags, const char *option, StrList words)
{
    EACH (word, words)
        ADD(flags, option, nvcc_value_escape(shell_quote(*word)));
}

bool request_nvcc_flags(const Request *request, StrList *result)
{
    StrList flags = {0};
    list_add_each(&flags, "-I", request->includes);
    list_add_each(&flags, "-isystem", request->system_includes);
    EACH (flag, flags)
        if (!nvcc_carries_path(*flag))
            return false;
    // nvcc puts a define between double quotes, and escapes only those itself.
    EACH (define, request->defines)
        ADD(&flags, "-D", nvcc_value_escape(str_escape(*define, "\\$`")));
    add_shell_words(&flags, "-Xcompiler", request->host_flags);
    add_shell_words(&flags, "-Xptxas", request->ptxas_flags);
    add_shell_words(&flags, "-Xnvlink", request->nvlink_flags);
    list_extend(&flags, request->nvcc_flags);
    ADD(&flags, "-Xcompiler", "-fno-lto");
    *result = flags;
    return true;
}

static bool use_plain_nvcc(const Planner *planner, Recipe *recipe)
{
    const Request *request = &recipe->request;
    StrList flags = {0};
    if (!request_nvcc_flags(request, &flags))
        return false;
    ADD(&flags, products[request->product].mode);
    recipe->steps.count = 0;
    const char *result = str_concat(UNIT_FILE(""), product_extension(request->product));
    recipe->result = (UnitFile){FILE_OBJECT, NULL, disguised_name(result, request->is_disguised)};
    ADD(&flags, request->product == PRODUCT_DEVICE_LINK ? PLAN_INPUTS : SOURCE_BLANK, "-o",
        layout_temporary(recipe->result.path));
    recipe->plain_command = planner_command(planner, flags);
    return true;
}

bool recipe_get(Planner *planner, const Request *request, const Recipe **recipe)
{
    StrList hidden = {0};
    const StrList question = question_for(request, &hidden);
    const char *id = hash_list(LIST(hash_list(question), hash_list(hidden), hash_list(request->includes),
                                    hash_list(request->system_includes), hash_list(request->defines)));
    *recipe = map_get(&planner->recipes, id);
    if (*recipe)
        return true;
    Recipe *made = NEW(Recipe);
    *made = (Recipe){.id = id, .request = *request};
    if (!planner_ask(planner, question, &made->plan))
        return false;
    recipe_rewrite(made, hidden);
    if (made->unknown && !use_plain_nvcc(planner, made))
        return false;
    map_put(&planner->recipes, id, made);
    *recipe = made;
    return true;
}
