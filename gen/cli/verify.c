// `cuninja verify`, `capture` and `replay`.
#include "inspect/verify/verify.h"

#include "base/path.h"
#include "base/program.h"
#include "base/shell.h"
#include "base/terminal.h"
#include "cli/options.h"
#include "formats/binary/demangle.h"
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

// `process` may be NULL.
static void print_results(const Options *options, Side side, Results results, const ProcessResult *process)
{
    if (options->json) {
        cJSON *object = cJSON_CreateObject();
        json_set_string(object, "result", outcome_names[results_outcome(results, NULL)]);
        json_set_string(object, "against", side.name);
        if (process)
            cJSON_AddNumberToObject(object, "status", process->status);
        cJSON *kernels = cJSON_AddArrayToObject(object, "kernels");
        EACH (result, results)
            cJSON_AddItemToArray(kernels, *result);
        fputs(json_pretty(object), stdout);
    } else {
        fputs(results_text(results, side_title(side), terminal_width()), stdout);
    }
    fflush(stdout);
}

bool command_verify(const Options *options)
{
    VerifyRequest request;
    Verification verification;
    if (!read_request(options, &request) || !verify_command(&request, &verification))
        return false;
    print_results(options, request.side, verification.results, &verification.process);
    return verification_check(&verification);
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
    print_results(options, side_named(str_or(options->against, "compiler")), results, NULL);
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
    print_results(options, request.side, results, NULL);
    return results_check(results, request.side);
}
