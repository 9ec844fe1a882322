// A project with all looked up that nvcc and the disk have to say: recipes, libraries and pins. The graph is
// a pure function of this.
#pragma once

#include "model/project/compile_flags.h"
#include "model/project/link_mode.h"
#include "model/project/project.h"
#include "model/toolchain/libraries.h"
#include "model/toolchain/toolchain.h"
#include "model/unit/unit.h"

typedef struct {
    const char *written; // the item of "libs"
    LinkMode mode;
    Library library;
    const char *loaded_by; // of an indirect one: the item of "libs" that leads to it
} LinkedLibrary;

// All that goes into one binary.
typedef struct {
    VEC(const Target *) members; // the target, and those whose code it takes; each before its dependencies
    VEC(const Target *) shared;  // the shared libraries that it loads
    Map whole;                   // by name, the members whose archives are linked whole
    VEC(LinkedLibrary) libraries;
    VEC(LinkedLibrary) indirect; // that those need, and would not find by themselves
    StrList lib_dirs, link_flags, nvlink_flags;
    StrList run_paths; // the folders of its shared libraries, but for the driver's stubs
    StrList stubs;     // of the driver, which only its shared libraries call
    StrList reads;     // the setting "inputs"
    Cudart cudart;
} Closure;

typedef struct {
    const Source *source;
    const char *folder; // for its files
    const Unit *unit;   // NULL for C, C++ and assembly
} ResolvedSource;

typedef struct {
    const Target *target;
    VEC(ResolvedSource) compiles;
    Closure closure;            // if it is linked, here or by a Makefile
    const Unit *device_link;    // or NULL
    bool device_link_is_unsure; // it takes only files that the build has yet to make
    const char *shipped;        // the file to install: its output, or another made for that; or NULL
} ResolvedTarget;

typedef struct {
    const Layout *layout;
    const Toolchain *toolchain;
    const Project *project;
    const char *fingerprints[PROGRAM_COUNT]; // of the toolchain's programs
    bool with_exports;                       // a Makefile may link any target
    VEC(ResolvedTarget) targets;             // by index
    StrList watched;                         // whatever calls for another gen
    bool always_regenerate;
} Resolved;
