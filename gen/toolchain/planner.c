#include "toolchain/planner.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "base/program.h"
#include "base/shell.h"
#include "toolchain/nvcc_args.h"

#include <string.h>

// Programs that the host compiler picks. A cached answer has them as variables, with this prefix.
#define HELPERS "as ld ar cc1plus"
#define HELPER_PREFIX "_HELPER_"
// Variables that only nvcc itself reads.
#define NVCC_ONLY "TOP INCLUDES SYSTEM_INCLUDES LIBRARIES CUDAFE_FLAGS PTXAS_FLAGS"

static bool read_environment_flags(Planner *planner, const char *variable, bool has_ccbin, StrList *flags)
{
    const char *text = environment_get(variable);
    StrList words = {0};
    NvccArgs args = {0};
    NvccArgs kept = {0};
    if (text && !shell_split(text, NULL, &words))
        return fail("%s has an open quote", variable);
    if (!nvcc_args_parse(words, &args, &planner->programs))
        return hint("it comes from %s", variable);
    EACH (arg, args)
        if (!has_ccbin || arg->role != NVCC_CCBIN)
            PUSH(&kept, *arg);
    list_extend(flags, nvcc_args_for_plan(kept));
    return true;
}

static bool read_flag_variables(StrList *env)
{
    StrList settings = {0};
    const StrList names = list_split(NVCC_FLAG_VARIABLES, " ");
    *env = LIST("env", "-u", "NVCC_PREPEND_FLAGS", "-u", "NVCC_APPEND_FLAGS");
    EACH (name, names) {
        const char *value = environment_get(*name);
        if (value && str_has_control(value))
            return fail("nvcc reads the variable %s, and it holds a line break or control character",
                        *name) ||
                   hint("unset it, or put it on one line");
        ADD(env, "-u", *name);
        ADD(&settings, value ? str_format("%s=%s", *name, value) : NULL);
    }
    list_extend(env, settings);
    return true;
}

bool planner_init(Planner *planner, const char *nvcc, const char *ccbin, const char *cache_folder)
{
    *planner = (Planner){.nvcc = nvcc, .cache_folder = cache_folder};
    if (ccbin)
        ADD(&planner->first_flags, "-ccbin", ccbin);
    return read_flag_variables(&planner->env) &&
           read_environment_flags(planner, "NVCC_PREPEND_FLAGS", ccbin, &planner->first_flags) &&
           read_environment_flags(planner, "NVCC_APPEND_FLAGS", ccbin, &planner->last_flags);
}

StrList planner_command(const Planner *planner, StrList flags)
{
    StrList command = list_copy(planner->env);
    ADD(&command, planner->nvcc);
    list_extend(&command, planner->first_flags);
    list_extend(&command, flags);
    list_extend(&command, planner->last_flags);
    return command;
}

static const char *search_path(const Plan *plan)
{
    const char *own = map_get(&plan->variables, "PATH");
    return own ? own : environment_get("PATH");
}

static const char *helper_variable(size_t position)
{
    return str_format(HELPER_PREFIX "%zu", position);
}

static const char *ask_for_helpers(Planner *planner, const Plan *plan)
{
    const PlanStep *step = plan_host_step(plan);
    const char *compiler = step ? program_find(step->argv.items[0], search_path(plan)) : NULL;
    if (!compiler)
        return "";
    if (!map_get(&planner->helpers, compiler)) {
        Buffer lines = {0};
        const StrList names = list_split(HELPERS, " ");
        for (size_t i = 0; i < names.count; i++) {
            const ProcessResult result = process_run(
                LIST(compiler, str_concat("-print-prog-name=", names.items[i])), NULL, OUTPUT_CAPTURE_STDOUT);
            const char *found = program_on_path(result.status ? names.items[i] : str_trim(result.output));
            buffer_format(&lines, "\n#$ %s=%s", helper_variable(i), found ? found : names.items[i]);
        }
        map_put(&planner->helpers, compiler, buffer_text(&lines));
    }
    return map_get(&planner->helpers, compiler);
}

// The caller's own search paths stay out, or each new shell would make other commands.
static StrList environment_of(const Plan *plan)
{
    StrList environment = {0};
    EACH (name, plan->variable_names) {
        const char *value = map_get(&plan->variables, *name);
        if (**name == '_' || str_among(*name, NVCC_ONLY))
            continue;
        if (!str_among(*name, "PATH LD_LIBRARY_PATH")) {
            ADD(&environment, str_format("%s=%s", *name, value));
            continue;
        }
        const char *own = environment_get(*name);
        const size_t size = strlen(value) - (own && str_ends(value, own) ? strlen(own) : 0);
        const char *added = list_join(list_split(str_copy(value, size), ":"), ":");
        ADD(&environment, *added ? str_format("%s+=%s", *name, added) : NULL);
    }
    return environment;
}

static void read_plan(Planner *planner, const char *text, Plan *plan)
{
    *plan = plan_parse(text);
    StrList programs = LIST(planner->nvcc);
    EACH (step, plan->steps) {
        const char *found = program_find(step->argv.items[0], search_path(plan));
        step->argv.items[0] = found ? found : step->argv.items[0];
        list_add_unique(&programs, step->argv.items[0]);
    }
    const char **helpers[] = {&plan->assembler, &plan->linker, &plan->archiver, &(const char *){NULL}};
    for (size_t i = 0; i < COUNT(helpers); i++) {
        *helpers[i] = map_get(&plan->variables, helper_variable(i));
        ADD(&programs, *helpers[i] && **helpers[i] == '/' ? *helpers[i] : NULL);
    }
    const char *profile = path_join(path_folder(path_real(planner->nvcc)), "nvcc.profile");
    ADD(&programs, file_exists(profile) ? profile : NULL);
    plan->environment = environment_of(plan);
    plan->fingerprint = files_fingerprint(programs);
    list_extend(&planner->programs, programs);
}

// The answer depends on the GPUs, and machines share folders.
static bool asks_for_native(StrList command)
{
    EACH (word, command)
        if (str_among(*word, "native -arch=native --gpu-architecture=native"))
            return true;
    return false;
}

bool planner_ask(Planner *planner, StrList flags, Plan *plan)
{
    StrList question = LIST("--dryrun", "--keep", "--keep-dir", PLAN_FOLDER);
    list_extend(&question, flags);
    const StrList command = planner_command(planner, question);
    StrList key = list_copy(command);
    ADD(&key, environment_get("PATH"), environment_get("LD_LIBRARY_PATH"), environment_get("NVCC_CCBIN"));
    const char *cache = path_join(planner->cache_folder, hash_list(key));

    // The first line of a cached answer is its fingerprint.
    const char *cached = asks_for_native(command) ? NULL : file_text(cache);
    if (cached && strchr(cached, '\n')) {
        read_plan(planner, strchr(cached, '\n'), plan);
        if (str_starts(cached, plan->fingerprint))
            return true;
    }
    const ProcessResult result = process_run(command, NULL, OUTPUT_CAPTURE_BOTH);
    *plan = plan_parse(result.output);
    if (result.status || (!plan->steps.count && !plan->unknown))
        return fail("%s gives no plan: %s", planner->nvcc,
                    plan->remarks.count ? list_join(plan->remarks, "\n") : "it printed nothing");
    EACH (remark, plan->remarks)
        if (!planner->quiet)
            note("%s", *remark);
    const char *text = str_concat(result.output, ask_for_helpers(planner, plan));
    read_plan(planner, text, plan);
    return file_replace(cache, bytes_of(str_format("%s\n%s\n", plan->fingerprint, text)));
}
