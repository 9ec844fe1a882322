#include "cli/options.h"

#include "model/toolchain/names.h"

const char *options_description(const Options *options)
{
    return str_or(options->file, str_or(options->found_file, DEFAULT_DESCRIPTION));
}

const char *options_build(const Options *options)
{
    return str_or(options->build, str_or(options->found_build, DEFAULT_BUILD));
}

GenRequest options_gen_request(const Options *options)
{
    GenRequest request = {options->file, options_build(options), options->defines, options->undefines,
                          options->backend};
    // A build folder keeps the description that it has.
    if (!request.description && !build_folder_exists(request.build))
        request.description = options->found_file;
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

bool arch_is_wanted(const Options *options, const char *arch)
{
    return !options->arch || str_equal(arch_number(arch), arch_number(options->arch));
}
