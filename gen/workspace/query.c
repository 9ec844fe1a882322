#include "workspace/query.h"

#include "model/toolchain/names.h"

const char *query_description(const Query *query)
{
    return str_or(query->file, str_or(query->found_file, DEFAULT_DESCRIPTION));
}

const char *query_build(const Query *query)
{
    return str_or(query->build, str_or(query->found_build, DEFAULT_BUILD));
}

GenRequest query_gen_request(const Query *query)
{
    GenRequest request = {.description = query->file, .build = query_build(query)};
    // A build folder keeps the description that it has.
    if (!request.description && !build_folder_exists(request.build))
        request.description = query->found_file;
    return request;
}

bool arch_is_wanted(const Query *query, const char *arch)
{
    return !query->arch || str_equal(arch_number(arch), arch_number(query->arch));
}

const char *query_subject(const Query *query)
{
    return str_or(query->kernel, str_or(query->source, "this build"));
}
