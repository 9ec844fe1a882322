#include "model/toolchain/toolchain.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/program.h"
#include "model/toolchain/launcher.h"
#include "model/toolchain/libraries.h"
#include "model/toolchain/nvcc_args.h"
#include "model/toolchain/toolkit_layout.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const program_keys[PROGRAM_COUNT] = {"nvcc", "cc", "cxx", "ptxas", "launcher"};

// Under any name, the nvcc wrapper holds this very text.
bool program_is_wrapper(const char *program)
{
    enum { FAR_BELOW_NVCC_SIZE = 4 * 1024 * 1024 };
    Bytes content;
    return str_equal(path_name(path_real(program)), "cuninja-nvcc") ||
           (file_info(program).size < FAR_BELOW_NVCC_SIZE && file_read(program, &content) &&
            bytes_contain(content, "this program is cuninja, and no nvcc"));
}

const char *nvcc_behind(const char *program)
{
    if (!str_ends(program, "/bin/nvcc"))
        return program;
    return str_or(file_link_target(path_join(program, "../../" REAL_NVCC_LINK)), program);
}

const char *nvcc_find(StrList avoided)
{
    StrList candidates =
        LIST(program_on_path(environment_get("NVCC")), program_on_path(environment_get("CUDACXX")));
    StrList folders = LIST(environment_get("CUDA_HOME"), environment_get("CUDA_PATH"));
    EACH (home, folders)
        *home = str_concat(*home, "/bin");
    list_extend(&folders, environment_list("PATH", ":"));
    ADD(&folders, "/usr/local/cuda/bin");
    EACH (folder, folders)
        ADD(&candidates, program_find("nvcc", *folder));
    EACH (candidate, candidates)
        *candidate = nvcc_behind(*candidate);
    EACH (candidate, candidates)
        if (!list_has(avoided, *candidate) && !program_is_wrapper(*candidate))
            return *candidate;
    return NULL;
}

const char *nvcc_at_home(const char *nvcc)
{
    const char *real = path_real(nvcc);
    const bool strayed = !file_exists(path_join(path_folder(nvcc), "nvcc.profile")) &&
                         file_exists(path_join(path_folder(real), "nvcc.profile"));
    return strayed ? real : nvcc;
}

bool nvdisasm_refuse_missing(void)
{
    return fail("cannot find nvdisasm, in the toolkit or on PATH") ||
           hint("it is a package of its own, as is cuobjdump: cuda-nvdisasm and cuda-cuobjdump, from "
                "conda-forge or NVIDIA");
}

bool nvcc_refuse_missing(void)
{
    return fail("cannot find nvcc through NVCC, CUDACXX, CUDA_HOME, CUDA_PATH, PATH or /usr/local/cuda") ||
           hint("install the CUDA Toolkit (NVIDIA's, or conda-forge's cuda-nvcc), or set CUDA_HOME");
}

const char *toolkit_program(const char *bin_path, const char *name)
{
    const char *found = program_find(name, bin_path);
    return found ? found : program_on_path(name);
}

static const char *environment_choice(Program program, const char **variable)
{
    static const char *const variables[PROGRAM_COUNT] = {"NVCC CUDACXX", "CC", "CXX NVCC_CCBIN", "", ""};
    const StrList names = list_split(variables[program], " ");
    EACH (name, names) {
        *variable = *name;
        if (environment_get(*name))
            return environment_get(*name);
    }
    return NULL;
}

static bool is_host_compiler(Program program)
{
    return program == PROGRAM_CC || program == PROGRAM_CXX;
}

static bool find_chosen(Toolchain *toolchain, Program program, const char *chosen)
{
    const char **found = &toolchain->programs[program];
    const char *origin = str_concat("tools.", program_keys[program]);
    const char *name = chosen;
    if (!name || !*name)
        name = environment_choice(program, &origin);
    if (!name)
        return true;
    // nvcc takes a folder for its host compiler, too.
    if (program == PROGRAM_CXX && file_info(name).is_folder)
        *found = program_find("g++", name);
    else if (!is_host_compiler(program))
        *found = program_on_path(name);
    else if (compiler_command_read(name, &toolchain->commands[program]))
        *found = toolchain->commands[program].compiler;
    if (!*found)
        return fail("cannot find the program \"%s\", which %s names", name, origin) ||
               hint("install it, or give its path with -D tools.%s=PATH%s", program_keys[program],
                    is_host_compiler(program) ? "" : "; it must be one program, without arguments");
    if (program == PROGRAM_NVCC && program_is_wrapper(*found))
        *found = NULL;
    return true;
}

static bool add_launcher(Toolchain *toolchain, Program program, const char *cache_folder)
{
    CompilerCommand *command = &toolchain->commands[program];
    // tools.launcher is put before each compile already.
    if (list_equal(command->launcher, LIST(toolchain->programs[PROGRAM_LAUNCHER])))
        command->launcher.count = 0;
    return !command->compiler ||
           compiler_command_program(command, cache_folder, &toolchain->programs[program]);
}

static const char *first_on_path(StrList names)
{
    EACH (name, names)
        if (program_on_path(*name))
            return program_on_path(*name);
    return NULL;
}

// What nvcc runs when it is told nothing: its profile puts folders before PATH, and its flag variables may
// hold a -ccbin. `for_cuda` stays NULL unless CUDA sources need another compiler than the result.
static const char *ask_for_host_compiler(const char *nvcc, const char *cache_folder, const char **for_cuda)
{
    Planner planner;
    Plan plan;
    if (!planner_init(&planner, nvcc, NULL, cache_folder))
        return NULL;
    planner.quiet = planner.skips_helpers = true;
    if (!planner_ask(&planner, LIST("-dlink", PLAN_INPUTS), &plan) || !plan_host_step(&plan))
        return NULL;
    const char *compiler = program_on_path(plan_host_step(&plan)->argv.items[0]);
    if (!compiler)
        return NULL;
    const char *name = str_replace(path_name(compiler), "gcc", "g++");
    if (!strstr(name, "++"))
        name = str_replace(name, "clang", "clang++");
    const char *beside = program_find(name, path_folder(compiler));
    const char *search = str_or(map_get(&plan.variables, "PATH"), environment_get("PATH"));
    const bool is_from_search = str_equal(compiler, program_find("gcc", search));
    if (!beside)
        *for_cuda = compiler;
    // nvcc compiles with gcc and links with g++, and searches for each.
    if (is_from_search || !beside)
        return program_find("g++", search);
    return beside;
}

static const char *matching_c_compiler(const char *cxx)
{
    const char *name = str_replace(str_replace(path_name(cxx), "clang++", "clang"), "g++", "gcc");
    if (str_equal(name, path_name(cxx)))
        return first_on_path(LIST("gcc", "cc"));
    return first_on_path(LIST(path_join(path_folder(cxx), name), "gcc", "cc"));
}

static void read_folders(Toolchain *toolchain)
{
    const Plan *plan = &toolchain->probe;
    StrList words = plan_words(plan, "INCLUDES");
    list_extend(&words, plan_words(plan, "SYSTEM_INCLUDES"));
    list_extend(&words, plan_words(plan, "LIBRARIES"));
    NvccArgs args = {0};
    nvcc_args_parse(words, &args, &words);
    EACH (arg, args) {
        const char *folder = path_real(arg->value);
        if (arg->role == NVCC_INCLUDE || arg->role == NVCC_SYSTEM_INCLUDE)
            ADD(&toolchain->include_folders, folder);
        else if (arg->role == NVCC_LIBRARY_FOLDER && str_ends(arg->value, "/stubs"))
            ADD(&toolchain->stub_folders, folder);
        else if (arg->role == NVCC_LIBRARY_FOLDER)
            ADD(&toolchain->lib_folders, folder);
    }
    toolchain->bin_path = path_folder(toolchain->programs[PROGRAM_NVCC]);
    EACH (setting, toolchain->probe.environment) {
        if (str_starts(*setting, "PATH+="))
            toolchain->bin_path = strchr(*setting, '=') + 1;
        if (str_starts(*setting, "NVVMIR_LIBRARY_DIR="))
            toolchain->nvvm_folder = path_real(path_folder(strchr(*setting, '=') + 1));
    }
}

static bool preprocesses(const char *compiler)
{
    const ProcessResult result =
        process_run(LIST(compiler, "-dM", "-E", "-x", "c++", "/dev/null"), NULL, OUTPUT_CAPTURE_BOTH);
    return result.status == 0 && strstr(result.output, "__cplusplus");
}

// The host compiler's step in a plan for a device link, which names nvcc's version; or NULL.
static const PlanStep *ask_for_probe(Toolchain *toolchain)
{
    Planner *planner = &toolchain->planner;
    planner->quiet = true;
    const bool planned = planner_ask(planner, LIST("-dlink", PLAN_INPUTS), &toolchain->probe);
    planner->quiet = false;
    if (!planned)
        return NULL;
    const PlanStep *step = plan_host_step(&toolchain->probe);
    if (step && argv_value(step->argv, "-D__CUDACC_VER_MAJOR__"))
        return step;
    fail("%s is not nvcc, the only CUDA compiler that cuninja supports", planner->nvcc);
    return NULL;
}

static const char *identify(Toolchain *toolchain, Program program)
{
    const char *compiler = str_or(toolchain->commands[program].compiler, toolchain->programs[program]);
    return compiler ? planner_identify(&toolchain->planner, compiler) : "";
}

static bool is_clang(const char *program)
{
    return strstr(process_run(LIST(program, "--version"), NULL, OUTPUT_CAPTURE_BOTH).output, "clang version");
}

static bool probe(Toolchain *toolchain, Program *culprit)
{
    toolchain->planner.compiler_identity = identify(toolchain, PROGRAM_CXX);
    const PlanStep *step = ask_for_probe(toolchain);
    if (!step && is_clang(toolchain->programs[PROGRAM_NVCC])) {
        *culprit = PROGRAM_NVCC;
        return fail("%s is clang, and cuninja compiles CUDA only with nvcc; clang can be tools.cxx",
                    toolchain->programs[PROGRAM_NVCC]);
    }
    if (!step) {
        *culprit = preprocesses(toolchain->programs[PROGRAM_CXX]) ? PROGRAM_NVCC : PROGRAM_CXX;
        // That question may have replaced nvcc's error with its own.
        step = ask_for_probe(toolchain);
    }
    if (!step)
        return hint(
            "check that it works with the host compiler %s; -D tools.nvcc and -D tools.cxx choose others",
            toolchain->programs[PROGRAM_CXX]);
    toolchain->version = list_join(LIST(argv_value(step->argv, "-D__CUDACC_VER_MAJOR__"),
                                        argv_value(step->argv, "-D__CUDACC_VER_MINOR__"),
                                        argv_value(step->argv, "-D__CUDACC_VER_BUILD__")),
                                   ".");
    // The steps for C sources go by this too.
    toolchain->probe.fingerprint = str_concat(toolchain->probe.fingerprint, identify(toolchain, PROGRAM_CC));
    read_folders(toolchain);
    toolkit_add_unnamed_folders(toolchain);
    toolchain->shared_runtime = library_by_name(toolchain, "cudart", (StrList){0}).link_name;
    for (Program program = PROGRAM_CC; program <= PROGRAM_CXX; program++)
        if (*identify(toolchain, program))
            toolchain->wrapper_flags[program] = launcher_header_flags(toolchain->programs[program]);
    return true;
}

bool toolchain_find(const char *const chosen[PROGRAM_COUNT], const char *cache_folder, Toolchain *toolchain,
                    Program *culprit)
{
    *toolchain = (Toolchain){0};
    const char **programs = toolchain->programs;
    for (*culprit = PROGRAM_NVCC; *culprit < PROGRAM_COUNT; ++*culprit)
        if (!find_chosen(toolchain, *culprit, chosen[*culprit]))
            return false;
    *culprit = PROGRAM_NVCC;
    if (!programs[PROGRAM_NVCC])
        programs[PROGRAM_NVCC] = nvcc_find((StrList){0});
    if (!programs[PROGRAM_NVCC])
        return nvcc_refuse_missing();
    programs[PROGRAM_NVCC] = nvcc_at_home(programs[PROGRAM_NVCC]);
    *culprit = PROGRAM_CXX;
    const char *for_cuda = NULL;
    if (!programs[PROGRAM_CXX])
        programs[PROGRAM_CXX] = ask_for_host_compiler(programs[PROGRAM_NVCC], cache_folder, &for_cuda);
    if (!programs[PROGRAM_CXX])
        programs[PROGRAM_CXX] = first_on_path(LIST("g++", "c++", "clang++"));
    if (!programs[PROGRAM_CXX])
        return fail("cannot find a host compiler: PATH has no g++, c++ or clang++") ||
               hint("install g++, or name one with CXX or -D tools.cxx=PATH");
    if (!programs[PROGRAM_CC])
        programs[PROGRAM_CC] = matching_c_compiler(programs[PROGRAM_CXX]);
    return add_launcher(toolchain, PROGRAM_CC, cache_folder) &&
           add_launcher(toolchain, PROGRAM_CXX, cache_folder) &&
           planner_init(&toolchain->planner, programs[PROGRAM_NVCC], str_or(for_cuda, programs[PROGRAM_CXX]),
                        cache_folder) &&
           probe(toolchain, culprit);
}

StrList toolchain_command(const Toolchain *toolchain, Program program)
{
    StrList command = LIST(toolchain->programs[program]);
    list_extend(&command, toolchain->commands[program].arguments);
    return command;
}

StrList toolchain_host_flags(const Toolchain *toolchain)
{
    StrList flags = {0};
    // The host compiler must not take another standard than the one that nvcc gives its own tools.
    EACH (argument, toolchain->commands[PROGRAM_CXX].arguments)
        if (!str_starts(*argument, "-std="))
            ADD(&flags, *argument);
    return flags;
}

// Packages install files with old time stamps, and switch versions by links: only the folders get a new one.
static void add_folders(const char *path, StrList *folders, size_t hops)
{
    enum { MOST_HOPS = 8 };
    ADD(folders, path_folder(path));
    for (const char *part = path; hops < MOST_HOPS && !str_among(part, "/ ."); part = path_folder(part)) {
        const char *target = file_link_target(part);
        if (!target || str_equal(path_folder(part), "/"))
            continue;
        ADD(folders, path_folder(part));
        add_folders(path_join(path_real(path_folder(part)), target), folders, hops + 1);
    }
}

StrList toolchain_watched(const Toolchain *toolchain, const char *root)
{
    StrList watched = list_copy(toolchain->planner.programs);
    list_add_all(&watched, toolchain->programs, PROGRAM_COUNT);
    for (size_t i = 0; i < PROGRAM_COUNT; i++) {
        const CompilerCommand *command = &toolchain->commands[i];
        if (command->launcher.count)
            ADD(&watched, command->launcher.items[0], command->compiler);
    }
    watched = list_unique(watched);
    StrList folders = {0};
    EACH (program, watched)
        add_folders(*program, &folders, 0);
    EACH (folder, folders)
        if (**folder == '/' && !path_below(root, *folder))
            ADD(&watched, *folder);
    return watched;
}
