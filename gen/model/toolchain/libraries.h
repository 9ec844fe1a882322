// Libraries from outside the project: where they are, and what device code they hold.
#pragma once

#include "model/toolchain/toolchain.h"

typedef struct {
    const char *path;      // NULL if only the host linker can find it
    const char *link_name; // what follows -l, if that is not the name that was asked for
    bool is_shared, in_toolkit, is_stub;
    bool has_relocatable_code, has_own_device_link, needs_lto;
    bool is_unbuilt; // the build will make it, so the above is only what it may hold
    StrList thin_members;
} Library;

// Looks for -l`name` as the linker will.
Library library_by_name(const Toolchain *toolchain, const char *name, StrList folders);
Library library_by_path(const Toolchain *toolchain, const char *path);
bool library_inspect(Library *library);
// The stubs that a shared library needs at link time, on a machine without the driver.
StrList library_needed_stubs(const Toolchain *toolchain, const Library *library, StrList folders);
// Whether the loader looks there by itself.
bool folder_is_systems(const char *folder);
// Whether a folder holds the stubs that stand for the driver at link time, and must never be loaded.
bool folder_holds_stubs(const char *folder);
// Fails if `nvvm_folder`, which may be NULL, lacks the library that nvlink loads for LTO.
bool lto_check_library(const char *nvvm_folder);
