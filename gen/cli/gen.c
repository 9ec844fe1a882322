#include "cli/options.h"
#include "folder/generate.h"

bool command_gen(const Options *options)
{
    const GenRequest request = options_gen_request(options);
    BuildFolder folder;
    return generate(&request, options->regenerate ? GEN_FROM_RULES : GEN_EXPLICIT, &folder);
}
