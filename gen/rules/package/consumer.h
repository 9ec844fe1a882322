// What a build from elsewhere needs in order to use an installed target, and the files that tell it.
#pragma once

#include "rules/resolve/resolved.h"

// Starts a path below the prefix. Users' text holds no control character.
#define PREFIX_MARK "\001"

// A library, or flags that belong together.
typedef struct {
    StrList words;
    LinkMode mode; // of a library
} LinkGroup;

typedef struct {
    const Target *target;
    const char *file, *link_name; // from the prefix; the latter is what a linker is given
    bool is_whole;
    const char *std;
    StrList includes, defines;
    StrList c_flags, cxx_flags, nvcc_flags;
    StrList lib_dirs;
    VEC(LinkGroup) libraries;
    // The project's files and folders that its flags name: those that go along, and those that cannot.
    StrList flag_files, left_behind;
} Consumer;

typedef VEC(Consumer) Consumers;

// Of "lib/", for a library, and else of "bin/".
const char *installed_path(const Target *target, const char *file);
const char *installed_flag_file(const Target *target, const char *file);
// The `public` settings of the target and of all that it depends on.
Settings public_settings_of(const Target *target);
Consumer consumer_of(const ResolvedTarget *resolved);

// package_files.c
const char *pkg_config_text(const Resolved *resolved, const Consumer *library);
const char *cmake_config_text(const Resolved *resolved, Consumers targets);
const char *cmake_version_text(const char *version);
