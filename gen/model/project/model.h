// What a description comes to: plain data, which project_resolve fills in and all else only reads. Paths are
// spelled as by layout_path, and an `origin` is the value to blame for a fault.
#pragma once

#include "base/glob.h"
#include "base/json.h"
#include "base/map.h"
#include "model/project/install_options.h"
#include "model/project/part.h"

typedef enum {
    INCLUDES,
    SYSTEM_INCLUDES,
    DEFINES,
    NVCC_FLAGS,
    HOST_FLAGS,
    PTXAS_FLAGS,
    C_FLAGS,
    CXX_FLAGS,
    NVLINK_FLAGS,
    LINK_FLAGS,
    LIBS,
    LIB_DIRS,
    INPUTS, // files, with their globs worked out, and each once
    LIST_SETTING_COUNT
} ListSetting;

typedef enum {
    LANGUAGE_UNSET,
    LANGUAGE_CUDA,
    LANGUAGE_CXX,
    LANGUAGE_C,
    LANGUAGE_PTX,
    LANGUAGE_ASSEMBLY,
    LANGUAGE_ASSEMBLY_WITH_CPP,
    LANGUAGE_COUNT,
} Language;
typedef enum { CUDART_UNSET, CUDART_STATIC, CUDART_SHARED, CUDART_NONE } Cudart;
typedef enum { SWITCH_UNSET, SWITCH_OFF, SWITCH_ON } Switch;

typedef struct {
    const char *text;
    const cJSON *origin; // NULL for -D archs
} ArchSpelling;

typedef VEC(ArchSpelling) ArchSpellings;

// The oldest C++ standard that the headers of packages accept.
typedef struct {
    unsigned rank;        // see standard_rank
    bool exceeds_default; // the host compiler's
} LeastStandard;

typedef struct ImportedTarget ImportedTarget;
typedef VEC(const ImportedTarget *) ImportedTargets;

// Settings share their lists: copy one before you add to it.
typedef struct {
    StrList lists[LIST_SETTING_COUNT];
    const cJSON *origins[LIST_SETTING_COUNT]; // the last place that added to each list
    ArchSpellings archs;
    const char *std;
    LeastStandard least_std;
    Language language;
    Cudart cudart;
    Switch rdc, lto;
    ImportedTargets imports; // whose settings are among these
} Settings;

// A target of a CMake package, as an item of "libs".
struct ImportedTarget {
    const char *name;
    const struct CmakeSearch *search; // that gives it
    Settings brought;
};

// In the order of the choices of "type".
typedef enum {
    TARGET_EXECUTABLE,
    TARGET_STATIC,
    TARGET_SHARED,
    TARGET_OBJECTS,
    TARGET_PYTHON,
    TARGET_PTX,
    TARGET_CUBIN,
    TARGET_FATBIN,
    TARGET_OPTIXIR,
    TARGET_COMMAND,
    TARGET_CONFIGURE,
    TARGET_TEST,
    TARGET_FILES,
} TargetType;

typedef struct {
    const char *path;
    const char *variant; // or NULL
    Language language;
    const Settings *settings; // shared between sources that have none of their own
    const cJSON *origin;
} Source;

typedef struct Target Target;
typedef VEC(Target *) Targets;
typedef VEC(const cJSON *) Blocks;

typedef struct {
    const char *symbol;
    const Target *target;
} Embedding;

// One of the targets that "foreach" and "matrix" make of a member of "targets".
typedef struct {
    Map locals;    // StrList by name
    StrList words; // that tell it from the others in a message
} Instance;

typedef struct {
    StrList command;     // empty for a target that is no test
    StrList environment; // NAME=VALUE
    double timeout;      // in seconds; 0 for none
    Targets needs;       // whose outputs the command names
} Test;

typedef struct {
    const char *text;
    bool is_executable;
} ConfiguredFile;

struct Target {
    const char *name;     // in the whole build, as in "m:core"
    const char *own_name; // in its description
    const Part *part;
    TargetType type;
    const cJSON *origin;
    Instance instance;
    Blocks blocks;      // the parts of the description that apply to it, in order
    StrList outputs;    // empty for "objects", "test" and "files"
    StrList links;      // beside a shared library with a "soversion"
    const char *soname; // NULL without one
    bool is_default, is_installed;
    bool is_shipped;            // it is installed, or a shared library that something installed loads
    bool declines_device_link;  // it says "device_link": false
    const char *install_folder; // from the prefix
    StrList install_names;      // of the `inputs` of a "files" target, from that folder
    StrList excluded;           // its "exclude": files, folders and globs
    Test test;

    Targets deps;
    Targets all_deps; // transitively, each after its own dependencies
    VEC(Embedding) embeddings;
    bool needs_pic, device_link, whole_archive;

    Settings public_settings;
    Settings own_settings; // without "defaults" and the dependencies' "public"
    Settings settings;
    VEC(Source) sources;

    StrList run, inputs; // of a command, which reads no setting
    ConfiguredFile configured;
    size_t index; // among the project's targets
    size_t depth; // of the longest chain of "deps" that starts with it; 0 until it is sorted
};

typedef struct {
    VEC(const Part *) parts; // the outermost first
    Targets targets;         // each after its dependencies
    Map producers;           // Target by output
    GlobIndex *command_outputs;
    size_t source_count;
    InstallOptions install;
    Map names, files, folders; // Target by what it takes in the build folder
} Project;

// Whether a path leads into the project's own folders, or beside them, and not to what is installed on the
// machine.
bool path_is_projects(const char *path);
bool target_is_compiled(const Target *target);
// Whether its outputs are generated files, which globs match and sources may include.
bool target_is_generator(const Target *target);
bool target_is_linked(const Target *target);
// Whether it is a shared object.
bool target_is_loadable(const Target *target);
// Whether its code goes into the binaries that depend on it.
bool target_is_absorbed(const Target *target);
// The name by which the loader knows a shared library.
const char *target_soname(const Target *target);
// The name of the file that a linker is given.
const char *target_link_name(const Target *target);
// `name` in its own folder.
const char *target_file(const Target *target, const char *name);
const char *target_type_name(TargetType type);
const char *target_standard_output(const char *name, TargetType type);
// The targets whose outputs these arguments of one of `part`'s commands name.
Targets project_makers(const Project *project, const Part *part, StrList texts);
// Whether an item of "libs" names a file.
bool lib_is_path(const char *lib);
// The one spelling of such an item.
const char *lib_path(const Part *part, const char *written);
