// The files of one compile or device link. Their names are made here, and nothing else reads a meaning out
// of them.
#pragma once

#include "base/template.h"

#define UNIT_FILE(ending) FOLDER_BLANK "/" STEM_BLANK ending
// Generated source includes these two, so their names hold none of the user's text.
#define STUB_NAME "stub.inc"
#define FATBIN_WRAPPER_NAME "fatbin.inc"
#define MODULE_ID_NAME "module_id"

typedef enum {
    FILE_SOURCE,
    FILE_COMPILED_PTX, // only cicc writes it
    FILE_EDITABLE_PTX,
    FILE_PIN,
    FILE_LTO_IR,
    FILE_OPTIX_IR,
    FILE_STUB,
    FILE_HOST_SOURCE,
    FILE_CUBIN,
    FILE_CHECK_MARK, // stands for the output of a ptxas that only checks
    FILE_REGISTRATION,
    FILE_FATBIN,
    FILE_HOST_OBJECT,
    FILE_OBJECT,
} FileRole;

typedef struct {
    FileRole role;
    const char *arch; // "compute_90", "sm_90" or NULL
    const char *path; // may be a pattern
} UnitFile;

typedef VEC(UnitFile) UnitFiles;

// For the roles that a step makes. The path is a pattern.
UnitFile unit_file(FileRole role, const char *arch);
// The cubin for `arch` that ptxas makes of the PTX for `from`.
UnitFile unit_cubin(const char *arch, const char *from);

// For the nvcc wrapper, whose files lie in the user's tree: k.o_ for k.o, which a Makefile's `find` would
// take.
const char *disguised_name(const char *path, bool is_disguised);
// From k.o: k.host.o.
const char *host_object_path(const char *object);

// The first with this role, or NULL.
const UnitFile *files_find(UnitFiles files, FileRole role);
const UnitFile *files_find_arch(UnitFiles files, const char *arch);
StrList files_paths(UnitFiles files);
StrList files_paths_of(UnitFiles files, FileRole role);

// From k.compute_90.ptx: k.compute_90.cicc.
const char *compiled_ptx_path(const char *editable);
// From k.sm_90.cubin: k.sm_90.sass.
const char *listing_path(const char *cubin);
// Pins and editable files outlive every manifest, so their names store the architecture. NULL for any other
// name. Where a unit is at hand, its files say it.
const char *stored_ptx_arch(const char *path);
// From "compute_90a" or "sm_90a": "90a". Any other text stays as it is.
const char *arch_number(const char *arch);
// In the form of nvcc's own, but the same for the same `seed`, wherever and whenever it is made. All have
// one length, so that sources can share a precompiled header that holds an id.
const char *module_id_for(const char *seed);
