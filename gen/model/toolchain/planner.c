#include "model/toolchain/planner.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/process.h"
#include "base/program.h"
#include "formats/host_flags.h"
#include "model/toolchain/launcher.h"
#include "model/toolchain/nvcc_args.h"

#include <string.h>

// Programs that the host compiler picks. A cached plan has them as variables, with this prefix.
#define HELPERS "as ld ar cc1plus"
#define HELPER_PREFIX "_HELPER_"
#define LINKER_LISTS_INPUTS HELPER_PREFIX "LISTS_INPUTS"
// Variables that only nvcc itself reads.
#define NVCC_ONLY "TOP INCLUDES SYSTEM_INCLUDES LIBRARIES CUDAFE_FLAGS PTXAS_FLAGS"

// -c, -dc and -dw agree with the plan for an object.
static bool chooses_result(NvccRole role)
{
    return role == NVCC_OUTPUT || (nvcc_option_is_mode(role) && !nvcc_option_asks_for_object(role));
}

static bool read_environment_flags(Planner *planner, const char *variable, bool has_ccbin, StrList *flags)
{
    StrList words = {0};
    NvccArgs args = {0};
    NvccArgs kept = {0};
    if (!nvcc_variable_words(variable, &words))
        return false;
    if (!nvcc_args_parse(words, &args, &planner->programs))
        return hint("it comes from %s", variable);
    EACH (arg, args) {
        if (chooses_result(arg->role))
            return fail("\"%s\" cannot stand in %s", arg->words.items[0], variable) ||
                   hint("each target's \"type\" and \"output\" say what is made");
        if (!has_ccbin || arg->role != NVCC_CCBIN)
            PUSH(&kept, *arg);
    }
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
        if (value)
            ADD(&settings, str_format("%s=%s", *name, value));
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

// Those with which the host compiler picks another assembler and linker, as clang does for a cross build.
static StrList target_flags(StrList argv)
{
    StrList flags = {0};
    const HostFlags parsed = host_flags_parse(argv);
    EACH (flag, parsed)
        if (flag->traits & HOST_PICKS_TOOLS)
            list_extend(&flags, flag->words);
    return flags;
}

static StrList find_helpers(const char *compiler, StrList flags, StrList names)
{
    ProcessSpecs questions = {0};
    EACH (name, names) {
        PUSH(&questions, {.argv = LIST(compiler, str_concat("-print-prog-name=", *name))});
        list_extend(&LAST(questions).argv, flags);
    }
    const ProcessResult *answers = process_run_all(questions, OUTPUT_CAPTURE_STDOUT);
    StrList helpers = {0};
    for (size_t i = 0; i < names.count; i++) {
        const char *named = answers[i].status ? names.items[i] : str_trim(answers[i].output);
        ADD(&helpers, str_or(program_on_path(named), names.items[i]));
    }
    return helpers;
}

static bool lists_inputs(const char *linker)
{
    const ProcessResult help = process_run(LIST(linker, "--help"), NULL, OUTPUT_CAPTURE_BOTH);
    return help.status == 0 && strstr(help.output, "--dependency-file");
}

// As lines to add to nvcc's.
static const char *ask_for_helpers(Planner *planner, const Plan *plan)
{
    const PlanStep *step = plan_host_step(plan);
    if (!step || planner->skips_helpers)
        return "";
    const char *compiler = program_find(step->argv.items[0], search_path(plan));
    if (!compiler)
        return "";
    const StrList flags = target_flags(step->argv);
    const char *key = str_concat(compiler, hash_list(flags));
    if (!map_get(&planner->helpers, key)) {
        Buffer lines = {0};
        const StrList names = list_split(HELPERS, " ");
        const StrList helpers = find_helpers(compiler, flags, names);
        for (size_t i = 0; i < names.count; i++) {
            // A variable's name holds only capitals and digits.
            buffer_format(&lines, "\n#$ " HELPER_PREFIX "%zu=%s", i, helpers.items[i]);
            if (str_equal(names.items[i], "ld") && lists_inputs(helpers.items[i]))
                buffer_add(&lines, "\n#$ " LINKER_LISTS_INPUTS "=1");
        }
        map_put(&planner->helpers, key, buffer_text(&lines));
    }
    return map_get(&planner->helpers, key);
}

static const char *plan_helper(const Plan *plan, const char *name)
{
    return map_get(&plan->variables,
                   str_format(HELPER_PREFIX "%zu", list_find(list_split(HELPERS, " "), name)));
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
        size_t size = strlen(value);
        if (own && str_ends(value, own))
            size -= strlen(own);
        const char *added = list_join(list_split(str_copy(value, size), ":"), ":");
        if (*added)
            ADD(&environment, str_format("%s+=%s", *name, added));
    }
    return environment;
}

const char *planner_identify(Planner *planner, const char *compiler)
{
    if (!map_get(&planner->identities, compiler)) {
        // The scripts in the cache are cuninja's own.
        const bool is_launcher =
            !path_below(compiler, path_real(planner->cache_folder)) && compiler_is_launcher(compiler);
        if (is_launcher)
            ADD(&planner->wrappers, compiler);
        map_put(&planner->identities, compiler, is_launcher ? launcher_identity(compiler) : "");
    }
    return map_get(&planner->identities, compiler);
}

static const char *host_identity(Planner *planner, const Plan *plan)
{
    const PlanStep *host = plan_host_step(plan);
    const char *own = host ? planner_identify(planner, host->argv.items[0]) : "";
    return *own ? own : str_or(planner->compiler_identity, "");
}

static void read_plan(Planner *planner, const char *text, Plan *plan)
{
    *plan = plan_parse(text);
    StrList programs = LIST(planner->nvcc);
    EACH (step, plan->steps) {
        const char *found = program_find(step->argv.items[0], search_path(plan));
        if (found)
            step->argv.items[0] = found;
        list_add_unique(&programs, step->argv.items[0]);
    }
    plan->assembler = plan_helper(plan, "as");
    plan->linker = plan_helper(plan, "ld");
    plan->archiver = plan_helper(plan, "ar");
    plan->linker_lists_inputs = map_get(&plan->variables, LINKER_LISTS_INPUTS) != NULL;
    const StrList helpers = LIST(plan->assembler, plan->linker, plan->archiver, plan_helper(plan, "cc1plus"));
    EACH (helper, helpers)
        if (**helper == '/')
            ADD(&programs, *helper);
    const char *profile = path_join(path_folder(path_real(planner->nvcc)), "nvcc.profile");
    if (file_exists(profile))
        ADD(&programs, profile);
    plan->environment = environment_of(plan);
    plan->fingerprint = str_concat(files_fingerprint(programs), host_identity(planner, plan));
    list_extend(&planner->programs, programs);
}

// The file's first line is the hash of the rest, and its second the fingerprint of the plan's programs.
static bool read_cached(Planner *planner, const char *path, Plan *plan)
{
    Bytes rest;
    if (!file_read(path, &rest))
        return false;
    const Bytes hash = line_trim(line_next(&rest));
    if (!bytes_are(hash, hash_bytes(rest)))
        return false;
    const Bytes fingerprint = line_trim(line_next(&rest));
    read_plan(planner, rest.data, plan);
    return bytes_are(fingerprint, plan->fingerprint);
}

// The plan depends on the GPUs, and machines share folders.
static bool asks_for_native(StrList command)
{
    EACH (word, command)
        if (str_among(*word, "native -arch=native --gpu-architecture=native"))
            return true;
    return false;
}

static StrList dry_run_command(const Planner *planner, StrList flags)
{
    StrList question = LIST("--dryrun", "--keep", "--keep-dir", PLAN_FOLDER);
    list_extend(&question, flags);
    return planner_command(planner, question);
}

bool planner_accepts(const Planner *planner, StrList flags)
{
    return process_run(dry_run_command(planner, flags), NULL, OUTPUT_CAPTURE_BOTH).status == 0;
}

bool planner_ask(Planner *planner, StrList flags, Plan *plan)
{
    const StrList command = dry_run_command(planner, flags);
    StrList key = list_copy(command);
    ADD(&key, environment_get("PATH"), environment_get("LD_LIBRARY_PATH"), environment_get("NVCC_CCBIN"),
        planner->skips_helpers ? HELPER_PREFIX : NULL);
    const char *cache = path_join(planner->cache_folder, hash_list(key));

    if (!asks_for_native(command) && read_cached(planner, cache, plan))
        return true;
    const ProcessResult result = process_run(command, NULL, OUTPUT_CAPTURE_BOTH);
    *plan = plan_parse(result.output);
    const bool refused = result.status || (!plan->steps.count && !plan->unknown);
    if (refused && !plan->remarks.count)
        return fail("%s --dryrun printed nothing", planner->nvcc);
    if (refused)
        return fail("%s --dryrun failed: %s", planner->nvcc, list_join(plan->remarks, "\n"));
    EACH (remark, plan->remarks)
        if (!planner->quiet)
            note("%s", *remark);
    const char *text = str_concat(result.output, ask_for_helpers(planner, plan));
    read_plan(planner, text, plan);
    const char *content = str_format("%s\n%s\n", plan->fingerprint, text);
    return file_replace(cache, bytes_of(str_format("%s\n%s", hash_bytes(bytes_of(content)), content)));
}
