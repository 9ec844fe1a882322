// `cuninja verify`, `capture` and `replay`.
#include "inspect/verify/verify.h"

#include "base/path.h"
#include "base/program.h"
#include "base/shell.h"
#include "base/terminal.h"
#include "cli/options.h"
#include "cli/time_against.h"
#include "formats/binary/demangle.h"
#include "inspect/timing/reruns.h"
#include "inspect/verify/saved_launches.h"

#include <inttypes.h>
#include <stdio.h>

static bool read_request(const Options *options, VerifyRequest *request)
{
    *request = (VerifyRequest){.query = options->query,
                               .gen = options_gen_request(options),
                               .build = options_backend_run(options, (StrList){0}),
                               .program = options->operands.count ? options->operands.items[0] : NULL,
                               .command = options->command,
                               .output = options->json ? OUTPUT_TO_STDERR : OUTPUT_INHERIT,
                               .side = side_named(str_or(options->against, "compiler")),
                               .rtol = option_real(&options->rtol),
                               .atol = option_real(&options->atol),
                               .launches = options->launches.value,
                               .shapes = options->shapes.value,
                               .timeout = options->timeout.value};
    return named_types_parse(options->types, &request->types);
}

static cJSON *results_json(Side side, Results results)
{
    cJSON *object = cJSON_CreateObject();
    json_set_string(object, "result", outcome_names[results_outcome(results, NULL)]);
    json_set_string(object, "against", side.name);
    cJSON *kernels = cJSON_AddArrayToObject(object, "kernels");
    EACH (result, results)
        cJSON_AddItemToArray(kernels, *result);
    return object;
}

static void print_results(const Options *options, Side side, Results results)
{
    fputs(options->json ? json_pretty(results_json(side, results))
                        : results_text(results, side_title(side), terminal_width()),
          stdout);
    fflush(stdout);
}

static void print_verification_json(const Verification *verification, const Reruns *reruns)
{
    cJSON *object = results_json(verification->side, verification->results);
    cJSON_AddNumberToObject(object, "status", verification->process.status);
    json_set(object, "output_differs",
             reruns->comparison.pairs && !reruns->why_not
                 ? cJSON_CreateBool(reruns->comparison.output.line != 0)
                 : cJSON_CreateNull());
    if (!outcome_passes(reruns->outcome))
        json_set_string(object, "result", outcome_names[reruns->outcome]);
    fputs(json_pretty(object), stdout);
    fflush(stdout);
}

static bool check_output(const VerifyRequest *request, const Verification *verification, Reruns *reruns)
{
    if (!reruns_take(request, verification, reruns))
        return false;
    if (reruns->why_not)
        note("the command's output was not compared: %s", reruns->why_not);
    else
        tell_of_output(request->side, reruns->comparison.output);
    return reruns_check(reruns, request->side);
}

bool command_verify(const Options *options)
{
    VerifyRequest request;
    Verification verification;
    Reruns reruns = {0};
    if (!read_request(options, &request) || !verify_command(&request, &verification))
        return false;
    if (!options->json)
        print_results(options, request.side, verification.results);
    const bool ok = verification_check(&verification) &&
                    (options->once || check_output(&request, &verification, &reruns));
    if (options->json)
        print_verification_json(&verification, &reruns);
    return ok;
}

bool command_capture(const Options *options)
{
    enum { NAME_COLUMNS = 100 };
    VerifyRequest request;
    NewCapture made;
    if (!read_request(options, &request) ||
        !capture_command(&request, options->launch.is_given ? options->launch.value : 1, &made))
        return false;
    const Capture *capture = &made.capture;
    printf("saved launch %" PRIu64 " of %s (%s) with %s of memory\nin %s, which takes %s\n",
           capture->launch.number, short_names(LIST(demangle(capture->symbol)), NAME_COLUMNS).items[0],
           shape_text(&capture->launch.shape), size_text(capture_memory_size(capture)),
           path_local(path_cwd(), made.path), size_text(made.disk_size));
    fflush(stdout);
    if (made.process.status)
        warn("the program %s", process_ending(made.process.status));
    return true;
}

static bool replay_with(const VerifyRequest *request, const char *line)
{
    StrList tool = {0};
    ProcessResult process;
    if (!shell_split(line, NULL, &tool) || !tool.count)
        return fail("--with takes a command, such as 'ncu --set full', not \"%s\"", line);
    if (!program_on_path(tool.items[0]))
        return fail("cannot find the program %s", tool.items[0]);
    return replay_saved_under(request, tool, OUTPUT_INHERIT, &process) &&
           (!process.status || fail("%s %s", tool.items[0], process_ending(process.status)));
}

static void show_replay(Results results, const void *context)
{
    const Options *options = context;
    print_results(options, side_named(str_or(options->against, "compiler")), results);
}

bool command_replay(const Options *options)
{
    VerifyRequest request;
    Results results = {0};
    if (!read_request(options, &request))
        return false;
    if (options->with)
        return replay_with(&request, options->with);
    // JSON is one value, so it waits for the whole compile.
    if (!options->json)
        return replay_saved_from_draft(&request, &results, show_replay, options) &&
               results_check(results, request.side);
    if (!replay_saved(&request, &results))
        return false;
    print_results(options, request.side, results);
    return results_check(results, request.side);
}
