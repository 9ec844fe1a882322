#include "toolchain/names.h"

#include "base/hash.h"
#include "base/path.h"

#include <string.h>

const char *beside_ptx(const char *editable, const char *extension)
{
    return str_concat(str_copy(editable, (size_t)(path_extension(editable) - editable)), extension);
}

const char *compiled_ptx_path(const char *editable)
{
    return beside_ptx(editable, ".cicc");
}

const char *module_id_for(const char *seed, const char *stem)
{
    const char *hash = hash_name(seed);
    const char *name = str_concat(str_identifier(stem), "_cu");
    return str_format("_%.8s_%zu_%s_%.8s", hash, strlen(name), name, hash + 8);
}
