// What a build from elsewhere needs in order to use an installed target, and the files that tell it.
#pragma once

#include "rules/resolve/resolved.h"

// They start a path below the prefix, and below its folder of libraries. Users' text holds no control
// character.
#define PREFIX_MARK "\001"
#define LIBDIR_MARK "\002"

// A library, or flags that belong together.
typedef struct {
    StrList words;
    LinkMode mode;            // of a library
    const char *toolkit_name; // as after -l, if the consumer's own toolkit can give it
} LinkGroup;

typedef struct {
    const Target *target;
    const char *file; // after a mark
    bool is_whole;
    const char *std;
    StrList includes, defines;
    StrList c_flags, cxx_flags, nvcc_flags;
    StrList lib_dirs;
    VEC(LinkGroup) libraries;
    ImportedTargets imports; // that the consumer finds itself; what they bring is left out above
    StrList public_imports;  // the names of those that its compiles need too
    // The project's files and folders that its flags name: those that go along, and those that cannot.
    StrList flag_files, left_behind;
} Consumer;

typedef VEC(Consumer) Consumers;

// From the prefix.
const char *installed_path(const Target *target, const char *file);
const char *installed_flag_file(const Target *target, const char *file);
// The `public` settings of the target and of all that it depends on.
Settings public_settings_of(const Target *target);
typedef enum { FOR_PKG_CONFIG, FOR_CMAKE } PackageFormat;

Consumer consumer_of(const Toolchain *toolchain, const ResolvedTarget *resolved, PackageFormat format);

// A library with its mode in one word, since CMake and pkg-config drop a flag that they have seen.
const char *link_word(LinkMode mode, const char *library);
// From a folder below the prefix.
const char *way_to_prefix(const char *folder);

// pkg_config_file.c
const char *pkg_config_text(const Resolved *resolved, const Consumer *library, Language language);
// A second name for an archive that -l would not find by its own, or NULL.
const char *pkg_config_alias(const Resolved *resolved, const Target *target);

// cmake_package.c. `folder` is the package's, from the prefix.
const char *cmake_config_text(const Resolved *resolved, Consumers targets, const char *folder);
const char *cmake_version_text(const char *version);

// cmake_syntax.c
// One argument, and one item of a list.
const char *cmake_quote(const char *text);
// Each item as one argument.
const char *cmake_list(StrList items);

// cmake_dependencies.c
const char *cmake_dependencies_text(const Layout *layout, Consumers consumers);
// The project's find modules that this text needs beside it.
StrList cmake_dependency_modules(const Layout *layout, Consumers consumers);
