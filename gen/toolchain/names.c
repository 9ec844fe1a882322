#include "toolchain/names.h"

#include "base/hash.h"
#include "base/path.h"

#include <string.h>

const char *compiled_ptx_path(const char *editable)
{
    return path_with_extension(editable, ".cicc");
}

const char *module_id_for(const char *seed, const char *stem)
{
    const char *hash = hash_name(seed);
    const char *name = str_concat(str_identifier(stem), "_cu");
    return str_format("_%.8s_%zu_%s_%.8s", hash, strlen(name), name, hash + 8);
}

const char *arch_number(const char *arch)
{
    const char *underscore = strchr(arch, '_');
    return underscore ? underscore + 1 : arch;
}
