// The files of one compile, as patterns, and how the files around an editable PTX file are named.
#pragma once

#include "base/template.h"

#define UNIT_FILE(ending) FOLDER_BLANK "/" STEM_BLANK ending
// Generated source includes these two, so their names hold none of the user's text.
#define STUB_NAME "stub.inc"
#define WRAPPER_NAME "fatbin.inc"
#define MODULE_ID_NAME "module_id"

// From k.compute_90.ptx: k.compute_90.cicc, which only the compiler writes.
const char *compiled_ptx_path(const char *editable);
// From "compute_90a" or "sm_90a": "90a". Any other text stays as it is.
const char *arch_number(const char *arch);
// In the form of nvcc's own, but the same for the same `seed`, wherever and whenever it is made.
const char *module_id_for(const char *seed, const char *stem);
