#include "cli/options.h"
#include "folder/generate.h"

bool command_gen(const Options *options)
{
    const GenRequest request = {options->file, options_build(options), options->defines, options->undefines,
                                options->backend};
    BuildFolder folder;
    return generate(&request, options->regenerate ? GEN_FROM_RULES : GEN_EXPLICIT, &folder);
}
