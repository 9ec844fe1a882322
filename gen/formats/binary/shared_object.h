// What the loader reads in a shared library.
#pragma once

#include "base/list.h"

typedef struct {
    const char *soname; // or NULL
    StrList needed, run_path;
    bool has_runpath; // and not the older RPATH, which also serves the libraries that it loads
    size_t export_count;
    bool reaches_system; // it calls dlopen or ioctl
} SharedObject;

// Empty for anything but an ELF file.
SharedObject shared_object_parse(Bytes file);
// Also empty for a file that cannot be read. It reads only what it needs, since a library can take a
// gigabyte.
SharedObject shared_object_read(const char *path);
// What follows $ORIGIN in a folder of a run path, as a relative path; or NULL.
const char *run_path_from_origin(const char *folder);
// Whether it names a part of the C or C++ runtime, which every system has.
bool soname_is_systems(const char *soname);
