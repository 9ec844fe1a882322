// nvcc's command line. Only what cuninja acts on has a role; the rest goes to nvcc as it is.
#pragma once

#include "base/list.h"

typedef enum {
    NVCC_OTHER,
    NVCC_INPUT,
    NVCC_OUTPUT,
    NVCC_OUTPUT_FOLDER,
    NVCC_OPTIONS_FILE,
    NVCC_LANGUAGE,

    NVCC_COMPILE,
    NVCC_COMPILE_RELOCATABLE,
    NVCC_COMPILE_WHOLE,
    NVCC_PTX,
    NVCC_CUBIN,
    NVCC_FATBIN,
    NVCC_OPTIXIR,
    NVCC_DEVICE_LINK,
    NVCC_ARCHIVE,
    NVCC_LINK,
    NVCC_UNSPLIT_MODE,

    // These say how nvcc works, not what it makes.
    NVCC_THREADS,
    NVCC_WATCH_NVCC,
    NVCC_DEPS,
    NVCC_USER_DEPS,
    NVCC_DEPFILE,
    NVCC_DEP_TARGET,
    NVCC_DEP_PHONY,

    NVCC_ARCH,
    NVCC_CODE,
    NVCC_GENCODE,
    NVCC_RDC,
    NVCC_LTO,
    NVCC_CCBIN,
    NVCC_DEFINE,
    NVCC_INCLUDE,
    NVCC_SYSTEM_INCLUDE,
    NVCC_STD,
    NVCC_HOST_FLAGS,
    NVCC_PTXAS_FLAGS,

    NVCC_SHARED,
    NVCC_LIBRARY,
    NVCC_LIBRARY_FOLDER,
    NVCC_LINKER_FLAGS,
    NVCC_NVLINK_FLAGS,
    NVCC_CUDART,

    NVCC_ROLE_COUNT
} NvccRole;

typedef struct {
    NvccRole role;
    const char *value; // "" for an option that takes none
    StrList words;     // as written
} NvccArg;

typedef VEC(NvccArg) NvccArgs;

// Reads options files in place, and adds their paths to `files_read`.
bool nvcc_args_parse(StrList words, NvccArgs *args, StrList *files_read);
// Adds the words of NVCC_PREPEND_FLAGS or NVCC_APPEND_FLAGS.
bool nvcc_variable_words(const char *variable, StrList *words);
// The last argument with this role, or NULL.
const NvccArg *nvcc_args_find(NvccArgs args, NvccRole role);
// False for an option that a later nvcc may have, and that could mean anything.
bool nvcc_arg_is_known(const NvccArg *arg);
// Whether nvcc is told to give the host compiler the options that are not its own.
bool nvcc_args_forward_unknown(NvccArgs args);
// The words that bear on what a compile makes.
StrList nvcc_args_for_plan(NvccArgs args);

// Ask these, never the order of the roles.
// It says what the call makes, as -c and -ptx do.
bool nvcc_option_is_mode(NvccRole role);
// It is -c, -dc or -dw.
bool nvcc_option_asks_for_object(NvccRole role);
// It asks for a depfile, or says how to write it.
bool nvcc_option_is_about_deps(NvccRole role);
// It bears on the code that a source compiles to.
bool nvcc_option_shapes_compile(NvccRole role);
// A compile takes it, and only a link acts on it.
bool nvcc_option_is_for_link(NvccRole role);
