// What the steps, `cuninja ptx` and `cuninja report` need to know of each compile and device link.
#pragma once

#include "base/layout.h"
#include "base/list.h"

typedef struct {
    const char *arch, *path;
} ArchFile;

typedef VEC(ArchFile) ArchFiles;

// One compile of a CUDA source; or, with no source, a device link.
typedef struct {
    const char *target, *target_type;
    const char *source, *variant;
    const char *object; // NULL if it has no host code
    const char *output; // where a product other than an object goes
    const char *module_id;
    const char *pin_folder;
    const char *options; // the project's, as pins record them
    const char *frozen;  // why an edit could not take effect, or NULL
    bool relocatable, use_pins;
    ArchFiles ptx, cubins;
    ArchFiles readers; // the outputs of each PTX file's ptxas steps, or else of its first reader
    StrList members;   // the targets whose code a device link takes
} Unit;

typedef VEC(Unit) Units;

// A manifest has one line of JSON for each unit.
const char *manifest_path(const Layout *layout, const char *name);
bool manifest_write(const Layout *layout, const char *name, Units units);
// The units of all manifests. With `mention`, only those that hold this very string.
Units manifest_read(const Layout *layout, const char *mention);
const char *unit_json(const Unit *unit);
const char *unit_pin_path(const Unit *unit, const char *arch);
// "src/k.cu", or "src/k.cu (fast)" for a variant.
const char *unit_label(const Unit *unit);
