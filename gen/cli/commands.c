#include "cli/commands.h"

#include "base/diag.h"
#include "inspect/timing/comparison.h"

#define WITH(name) OPTION_BIT(OPTION_##name)
#define PROJECT (WITH(FILE) | WITH(BUILD))
#define GENERATING (PROJECT | WITH(DEFINE) | WITH(UNDEFINE) | WITH(BACKEND))
#define BUILDING (GENERATING | WITH(JOBS) | WITH(VERBOSE))
#define SELECTING (PROJECT | WITH(TARGET) | WITH(ARCH) | WITH(VARIANT) | WITH(KERNEL))
#define COMPARING                                                                                            \
    (WITH(KERNEL) | WITH(AGAINST) | WITH(RTOL) | WITH(ATOL) | WITH(TYPE) | WITH(TIMEOUT) | WITH(JSON))

static bool check_watch(const Options *options)
{
    if (options->stop && (options->run || options->command.count || options->operands.count))
        return fail("--stop builds nothing, so it takes no target and no command");
    const bool is_for_description = options->operands.count || options->query.file ||
                                    options->defines.count || options->undefines.count || options->backend ||
                                    options->jobs.is_given || options->verbose;
    if (options->command.count && is_for_description)
        return fail("with your own build, targets and options such as -j go after --");
    return true;
}

static bool check_test(const Options *options)
{
    return !options->list || !options->junit || fail("--list runs no test, so --junit would have no results");
}

static bool check_time(const Options *options)
{
    if (!options->operands.count && !options->command.count)
        return fail("`cuninja time` needs a target, or a command after --");
    if (!options->operands.count && (options->undefines.count || options->backend))
        return fail("-U and --backend are for timing targets; run `cuninja build` with them first");
    if (!options->against &&
        (options->min_speedup.is_given || options->rtol.is_given || options->atol.is_given))
        return fail("--min-speedup, --rtol and --atol need --against");
    if (!options->runs.is_given)
        return true;
    if (options->against && options->runs.value < FEWEST_PAIRS)
        return fail("--runs takes at least %d with --against", FEWEST_PAIRS);
    return options->runs.value || fail("--runs takes at least 1");
}

static bool check_sass(const Options *options)
{
    return !options->diff || !options->with_source || fail("--diff and --source do not go together") ||
           hint("`cuninja view --against compiler` shows both");
}

static bool check_diff(const Options *options)
{
    return !options->json || !options->markdown || fail("--json and --markdown do not go together");
}

static bool check_counts(const Options *options)
{
    const struct {
        const char *name;
        OptionNumber number;
    } counts[] = {{"--launch", options->launch},
                  {"--launches", options->launches},
                  {"--shapes", options->shapes},
                  {"--timeout", options->timeout}};
    for (size_t i = 0; i < COUNT(counts); i++)
        if (counts[i].number.is_given && !counts[i].number.value)
            return fail("%s takes at least 1", counts[i].name);
    return true;
}

static bool check_verify(const Options *options)
{
    if (!options->operands.count && !options->command.count)
        return fail("name a target, or a command after --");
    return check_counts(options);
}

static bool check_capture(const Options *options)
{
    return (options->query.kernel || fail("`cuninja capture` needs --kernel")) && check_verify(options);
}

static bool check_replay(const Options *options)
{
    const bool compares = options->against || options->rtol.is_given || options->atol.is_given ||
                          options->types.count || options->json;
    if (options->with && compares)
        return fail("--with runs only your code, so it takes no option of a comparison");
    return check_counts(options);
}

const CommandInfo commands[] = {
    {"gen", command_gen, GENERATING | WITH(REGENERATE) | WITH(AUDIT), 0, 0, "",
     .summary = "write the Ninja or Make rules into the build folder"},
    {"build", command_build, BUILDING | WITH(KEEP_GOING), 0, SIZE_MAX, " [TARGET...]",
     .summary = "generate if needed, then run Ninja or Make"},
    {"run", command_run, BUILDING, 1, 1, " TARGET [-- ARGS...]", "build a program, and run it",
     .foreign = FOREIGN_ARGUMENTS},
    {"test", command_test, BUILDING | WITH(LIST) | WITH(JUNIT), 0, SIZE_MAX, " [NAME...] [-- ARGS...]",
     "build the tests, and run them", .foreign = FOREIGN_ARGUMENTS, .check = check_test},
    {"install", command_install,
     BUILDING | WITH(PREFIX) | WITH(DESTDIR) | WITH(LIBDIR) | WITH(NO_ABSOLUTE_RPATH), 0, 0, "",
     .summary = "build and install the targets that are marked for it"},
    {"clean", command_clean, PROJECT, 0, 0, "", .summary = "remove the outputs, and keep the hand edits"},
    {"watch", command_watch, BUILDING | WITH(RUN) | WITH(STOP), 0, SIZE_MAX, " [TARGET...]",
     "rebuild at each save, also with your own command after --", RUNS_OWN_BUILD, FOREIGN_COMMAND,
     check_watch},
    {"init", command_init, PROJECT, 0, 0, "", "write a first cuninja.json for the sources here",
     .traits = STAYS_HERE},
    {"ptx path", command_ptx_path, SELECTING, 1, 1, " SOURCE", "print the paths of the editable PTX files",
     .traits = SELECTS_PTX | PRINTS_PATHS},
    {"ptx show", command_ptx_show, SELECTING | WITH(SOURCE), 1, 1, " SOURCE", "print a function's PTX",
     .traits = SELECTS_PTX},
    {"ptx edit", command_ptx_edit, SELECTING, 1, 1, " SOURCE", "open your editor at a function, then build",
     .traits = SELECTS_PTX | CHANGES_FILES},
    {"ptx status", command_ptx_status, SELECTING | WITH(CHECK) | WITH(JSON), 0, 1, " [SOURCE]",
     "list hand edits and pins", .traits = SELECTS_PTX},
    {"ptx diff", command_ptx_diff, SELECTING, 0, 1, " [SOURCE]",
     "compare hand edits and pins with the compiler's PTX", .traits = SELECTS_PTX},
    {"ptx pin", command_ptx_pin, SELECTING | WITH(WHY) | WITH(RTOL) | WITH(ATOL), 1, 1, " SOURCE",
     "save the hand edits under ptx/, to be committed", .traits = SELECTS_PTX | CHANGES_FILES},
    {"ptx unpin", command_ptx_unpin, SELECTING, 1, 1, " SOURCE", "remove the pins, and keep a copy",
     .traits = SELECTS_PTX | CHANGES_FILES},
    {"ptx reset", command_ptx_reset, SELECTING, 1, 1, " SOURCE", "drop the hand edits, and keep a copy",
     .traits = SELECTS_PTX | CHANGES_FILES},
    {"ptx keep", command_ptx_keep, SELECTING, 1, 1, " SOURCE",
     "keep stale edits and pins as they are, without the source's change",
     .traits = SELECTS_PTX | CHANGES_FILES},
    {"ptx merge", command_ptx_merge, SELECTING | WITH(TO) | WITH(FROM), 0, 1, " [SOURCE]",
     "merge stale edits and pins into the compiler's new PTX", .traits = SELECTS_PTX | CHANGES_FILES},
    {"sass", command_sass, SELECTING | WITH(DIFF) | WITH(REGISTERS) | WITH(SOURCE), 1, 1, " SOURCE",
     "print a function's machine code", SELECTS_PTX, .check = check_sass},
    {"view", command_view, SELECTING | WITH(AGAINST) | WITH(OUTPUT), 1, 1, " SOURCE",
     "write a page with a kernel's source, PTX and machine code", .traits = SELECTS_PTX},
    {"diff", command_diff,
     PROJECT | WITH(TARGET) | WITH(ARCH) | WITH(KERNEL) | WITH(REGISTERS) | WITH(CHECK_SPILLS) |
         WITH(EXIT_CODE) | WITH(MARKDOWN) | WITH(JSON),
     0, 2, " [SIDE | OLD NEW]", "list the kernels whose machine code has changed", READS_BUILD,
     .check = check_diff},
    {"time", command_time,
     BUILDING | WITH(AGAINST) | WITH(MIN_SPEEDUP) | WITH(RTOL) | WITH(ATOL) | WITH(RUNS) | WITH(FILTER) |
         WITH(JSON),
     0, SIZE_MAX, " [TARGET...]", "time the kernels of targets, or of the command after --",
     READS_BUILD_WITHOUT_TARGET, FOREIGN_COMMAND, check_time},
    {"verify", command_verify,
     BUILDING | COMPARING | WITH(TARGET) | WITH(LAUNCHES) | WITH(SHAPES) | WITH(ONCE), 0, 1, " [TARGET]",
     "check changed kernels on the GPU; in any command, after --", READS_BUILD_WITHOUT_TARGET,
     FOREIGN_COMMAND, check_verify},
    {"capture", command_capture, BUILDING | WITH(KERNEL) | WITH(TARGET) | WITH(LAUNCH) | WITH(TIMEOUT), 0, 1,
     " [TARGET]", "save a launch with its memory; of any command, after --", READS_BUILD_WITHOUT_TARGET,
     FOREIGN_COMMAND, check_capture},
    {"replay", command_replay, PROJECT | COMPARING | WITH(WITH), 0, 0, "",
     "check and time a kernel on its saved launch", READS_BUILD, .check = check_replay},
    {"report", command_report,
     PROJECT | WITH(JSON) | WITH(FILTER) | WITH(ARCH) | WITH(MAX_REGISTERS) | WITH(NO_SPILLS), 0, SIZE_MAX,
     " [TARGET...]", "show each kernel's registers, spills and memory", .traits = READS_BUILD},
    {"exec", command_exec, 0, 1, SIZE_MAX, " -- COMMAND...",
     "run any build with the nvcc wrapper as its nvcc", STAYS_HERE, .foreign = FOREIGN_FROM_FIRST_OPERAND},
    {"import", command_import, PROJECT, 1, SIZE_MAX, " -- make [ARGS...]",
     "run a build, and write a cuninja.json that builds the same", STAYS_HERE,
     .foreign = FOREIGN_FROM_FIRST_OPERAND},
    {"doctor", command_doctor, PROJECT | WITH(DEFINE), 0, 0, "",
     .summary = "check the toolkit, the host compiler and Ninja"},
    {"schema", command_schema, PROJECT, 0, 0, "", .summary = "print the description's JSON Schema"},
};

const size_t command_count = COUNT(commands);
