// One compile of a CUDA source, or one device link: what the steps, `cuninja ptx` and `cuninja report` know
// of it. A manifest keeps them on disk.
#pragma once

#include "base/layout.h"
#include "toolchain/recipe_types.h"

typedef struct {
    const char *target, *target_type;
    const char *source; // NULL for a device link
    const char *variant;
    const char *object; // NULL if it has no host code
    const char *output; // where a product other than an object goes
    const char *module_id;
    const char *pin_folder;
    const char *options; // the project's, as pins record them
    const char *frozen;  // why an edit could not take effect, or NULL
    bool relocatable, use_pins;
    UnitFiles ptx, cubins; // the editable PTX files, and the cubins
    StrList members;       // the targets whose code a device link takes

    // What the graph is made of. No manifest holds these.
    const Recipe *recipe;
    const Bindings *bindings;
    StrList reads;                   // the setting "inputs"
    StrList link_inputs, link_needs; // of a device link
    UnitFiles pins;
    UnitFiles leftovers;    // editable files that the recipe no longer makes, as patterns
    StrList leftover_paths; // of those that exist
} Unit;

typedef VEC(Unit) Units;

// A manifest has one line of JSON for each unit.
const char *manifest_path(const Layout *layout, const char *name);
bool manifest_write(const Layout *layout, const char *name, Units units);
// The units of all manifests. With `mention`, only those that hold this very string.
Units manifest_read(const Layout *layout, const char *mention);

const char *unit_json(const Unit *unit);
// Of one of its editable files; NULL for any other path.
const char *unit_arch_of(const Unit *unit, const char *editable);
const char *unit_pin_path(const Unit *unit, const char *arch);
// "src/k.cu", or "src/k.cu (fast)" for a variant.
const char *unit_label(const Unit *unit);
