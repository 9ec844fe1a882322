// One compile of a CUDA source, or one device link: what the steps, `cuninja ptx` and `cuninja report` know
// of it.
#pragma once

#include "base/layout.h"
#include "model/project/part.h"
#include "model/toolchain/cicc_call.h"
#include "model/toolchain/recipe_types.h"

// How the build makes a cubin of an editable file.
typedef struct {
    const char *arch, *ptx, *cubin;
    StrList command;     // ptxas and its flags, without the two files
    const char *toolkit; // the folder of the toolkit's own ptxas
} PtxasCall;

typedef VEC(PtxasCall) PtxasCalls;

// What a device link takes.
typedef struct {
    StrList call; // nvcc and the flags with which it would make the link
    StrList inputs;
    StrList needs;          // the members of thin archives; no manifest holds these
    StrList members;        // the targets whose code it takes
    bool has_plain_objects; // whether objects without relocatable code go into the same binary
} DeviceLinkPlan;

// The call of the nvcc wrapper that a compile is part of.
typedef struct {
    StrList argv, environment; // nvcc and its arguments; NAME=VALUE
    StrList made;              // the first output of each step
    const char *output;
    bool is_linked_at_once;
} WrappedCall;

// What the graph is made of.
typedef struct {
    const Part *part; // NULL under the nvcc wrapper
    const Recipe *recipe;
    const Bindings *bindings;
    StrList reads; // the setting "inputs"
    UnitFiles pins;
    StrList pin_folders;
    UnitFiles leftovers;    // editable files that the recipe no longer makes, as patterns
    StrList leftover_paths; // of those that exist
} UnitGen;

typedef struct {
    const char *target, *target_type;
    const char *source; // NULL for a device link
    const char *variant;
    const char *object;     // NULL if it has no host code
    const char *output;     // where a product other than an object goes
    const char *own_target; // its name in a subproject; else NULL
    const char *module_id;
    const char *pin_folder; // for format 1
    const char *options;    // the project's, as those pins record them
    const char *flags;      // of the device compile, as format 2 does
    const char *frozen;     // why an edit could not take effect, or NULL
    bool relocatable, use_pins;
    UnitFiles ptx, cubins; // the editable PTX files, and the cubins
    PtxasCalls ptxas;
    const char *spare_ptxas; // for an editable file of which no cubin is made
    VEC(CiccCall) cicc;      // where it has pins, or may get some unnoticed
    StrList fatbinary;       // its command, for a source
    DeviceLinkPlan dlink;    // empty for a source
    WrappedCall call;        // empty for a description's
    UnitGen gen;             // empty for one that is read from a manifest
} Unit;

typedef VEC(Unit) Units;

const char *unit_json(const Unit *unit);
bool unit_parse(Bytes json, Unit *unit);
// Of one of its editable files; NULL for any other path.
const char *unit_arch_of(const Unit *unit, const char *editable);
// NULL if it is not known.
const CiccCall *unit_cicc_call(const Unit *unit, const char *arch);
// As its pins name it, also when its project is a subproject.
const char *unit_pin_target(const Unit *unit);
// Of its pin of format 1.
const char *unit_pin_path(const Unit *unit, const char *arch);
// "src/k.cu", or "src/k.cu (fast)" for a variant.
const char *unit_label(const Unit *unit);
