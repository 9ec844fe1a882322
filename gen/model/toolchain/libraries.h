// Libraries from outside the project: where they are, and what device code they hold.
#pragma once

#include "model/toolchain/toolchain.h"

typedef struct {
    const char *path; // NULL if only the host linker can find it
    bool is_shared, in_toolkit, is_stub;
    bool has_relocatable_code, has_own_device_link, needs_lto;
    bool is_unbuilt; // the build will make it, so the above is only what it may hold
    StrList thin_members;
} Library;

// Looks for -l`name` as the linker will.
Library library_by_name(const Toolchain *toolchain, const char *name, StrList folders);
Library library_by_path(const Toolchain *toolchain, const char *path);
bool library_inspect(Library *library);
// Whether a folder holds the stubs that stand for the driver at link time, and must never be loaded.
bool folder_holds_stubs(const char *folder);
// Fails if `nvvm_folder`, which may be NULL, lacks the library that nvlink loads for LTO.
bool lto_check_library(const char *nvvm_folder);
