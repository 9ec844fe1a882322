#include "cli/options.h"

GenRequest options_gen_request(const Options *options)
{
    GenRequest request = query_gen_request(&options->query);
    request.defines = options->defines;
    request.undefines = options->undefines;
    request.backend = options->backend;
    return request;
}

BackendRun options_backend_run(const Options *options, StrList targets)
{
    BackendRun run = {.targets = targets,
                      .verbose = options->verbose,
                      .keep_going = options->keep_going,
                      .output = OUTPUT_INHERIT};
    if (options->jobs.is_given)
        run.jobs = str_format("%zu", options->jobs.value);
    return run;
}

const double *option_real(const OptionReal *option)
{
    return option->is_given ? &option->value : NULL;
}
