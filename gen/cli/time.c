// `cuninja time`, for a command or a sweep of programs.
#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/terminal.h"
#include "cli/time_against.h"
#include "inspect/gpu/jit.h"
#include "inspect/timing/history.h"
#include "workspace/building.h"

#include <stdio.h>

static Experiment experiment_for(const Options *options, const Recorder *recorder, StrList command)
{
    return (Experiment){recorder, command, options->runs.value, .filter = options->filter};
}

static bool time_command(const Options *options, const Recorder *recorder, StrList command, StrList built)
{
    const Experiment experiment = experiment_for(options, recorder, command);
    if (options->against)
        return time_against(options, &experiment, built);
    Measurement result;
    if (!experiment_measure(&experiment, options->json ? OUTPUT_TO_STDERR : OUTPUT_INHERIT, &result))
        return false;
    const double total = kernel_times_total(result.times);
    if (!result.last.process.status)
        history_compare(command, result.modules, result.times);
    if (!experiment_filter(&experiment, &result.times))
        return false;
    if (options->json) {
        cJSON *object = cJSON_CreateObject();
        cJSON_AddNumberToObject(object, "status", result.last.process.status);
        cJSON_AddNumberToObject(object, "runs", (double)result.runs);
        json_set_strings(object, "left_out", result.left_out);
        json_set(object, "kernels", times_json(result.times, total));
        fputs(json_pretty(object), stdout);
    } else {
        fputs(times_table(result.times, total, terminal_width()), stdout);
    }
    fflush(stdout);
    return timed_run_check_status(&result.last);
}

static StrList command_of(const Options *options, const Layout *layout, const BuiltTarget *program)
{
    const char *path = path_local(layout->start, path_join(layout->root, program->output));
    StrList command = LIST(*path == '/' ? path : str_concat("./", path));
    list_extend(&command, options->command);
    return command;
}

// After a failure, a program's file may be an old one.
static bool is_built(const BuildFolder *folder, const BuiltTarget *program)
{
    return backend_run(folder, (BackendRun){.targets = program->needs, .output = OUTPUT_CAPTURE_BOTH});
}

// False if the sweep should end.
static bool time_contender(const Options *options, const Recorder *recorder, StrList command,
                           Contender *contender)
{
    const Experiment experiment = experiment_for(options, recorder, command);
    const char *output = "";
    note("timing %s", contender->target);
    if (!experiment_enter_contender(&experiment, contender, &output))
        return false;
    if (contender->fault) {
        fputs(output, stderr);
        error_print();
    }
    return true;
}

static bool sweep(const Options *options, const Recorder *recorder, const BuildFolder *folder,
                  BuiltTargets programs, bool all_are_built)
{
    Contenders contenders = {0};
    EACH (program, programs)
        PUSH(&contenders,
             {program->name, .fault = all_are_built || is_built(folder, program) ? NULL : "does not build"});
    FOLDER_VISIT(visit, folder->layout.start);
    if (!visit.is_inside)
        return false;
    EACH (contender, contenders) {
        const StrList command =
            command_of(options, &folder->layout, &programs.items[contender - contenders.items]);
        if (!contender->fault && !time_contender(options, recorder, command, contender))
            return false;
    }
    contenders_rank(contenders);
    fputs(options->json ? json_pretty(ranking_json(contenders)) : ranking_table(contenders, terminal_width()),
          stdout);
    fflush(stdout);
    EACH (contender, contenders)
        if (contender->fault)
            return fail_quietly();
    return true;
}

static bool find_recorder(const Options *options, const Layout *layout, Recorder *recorder)
{
    FOLDER_VISIT(visit, layout->start);
    return visit.is_inside && tools_find_recorder(&options->query, options->defines, recorder);
}

static bool time_targets(const Options *options)
{
    BuildFolder folder;
    BuiltTargets programs = {0};
    Recorder recorder;
    if (!building_prepare(options_gen_request(options), &folder) ||
        !building_choose(&folder.layout, WANT_PROGRAM, options->operands, &programs))
        return hint("for any other command: cuninja time -- COMMAND");
    if (options->against && programs.count > 1)
        return fail("--against times one program, and these are %zu", programs.count);
    if (!find_recorder(options, &folder.layout, &recorder))
        return false;
    BackendRun build = options_backend_run(options, building_needs(programs));
    build.keep_going = true;
    build.output = OUTPUT_TO_STDERR;
    const bool ok = building_run(&folder, build);
    // A pattern is a sweep, however few it matches, so that its JSON has one form.
    if (!options->against &&
        (programs.count > 1 || !str_equal(programs.items->name, options->operands.items[0])))
        return sweep(options, &recorder, &folder, programs, ok);
    const StrList command = command_of(options, &folder.layout, programs.items);
    FOLDER_VISIT(visit, folder.layout.start);
    return ok && visit.is_inside && time_command(options, &recorder, command, build.targets);
}

bool command_time(const Options *options)
{
    if (options->operands.count)
        return time_targets(options);
    Recorder recorder;
    return tools_find_recorder(&options->query, options->defines, &recorder) &&
           jit_keep_edits(&options->query, options->command) &&
           time_command(options, &recorder, options->command, (StrList){0});
}
