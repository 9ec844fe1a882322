// The code that each source would have on this GPU, on either side.
#pragma once

#include "formats/binary/cubin.h"
#include "formats/binary/elf.h"
#include "formats/ptx/module.h"
#include "inspect/sides/side.h"

typedef struct {
    SideCubin made;
    // The build has no machine code for this GPU, so the driver would compile its PTX.
    bool needs_jit;
    bool has_proposal; // of a merge, which counts as accepted

    // Set by unit_image_read.
    bool is_read;
    Elf elf;
    CubinUsage usage;
    const PtxModule *module; // NULL under LTO
} UnitImage;

typedef VEC(UnitImage *) UnitImages;

typedef struct {
    const Workspace *workspace; // the process is in its root
    Units units;
    unsigned gpu; // its architecture
    const char *scratch;
} ImageScope;

// That of the cubin which the driver would choose, or else compile the PTX of. NULL if none runs.
const char *best_arch(const Unit *unit, unsigned gpu);
// Those of its editable files in which a merge's proposal stands.
StrList unit_proposals(const Layout *layout, const Unit *unit);
// Builds one cubin of each unit, and nothing else. `unfit` gets the units that have PTX, but none for this
// GPU.
bool images_present(const ImageScope *scope, UnitImages *present, Units *unfit);
// Has an item for each of `present`: NULL where the side lacks the unit.
bool images_other(const ImageScope *scope, Side side, UnitImages present, UnitImages *other);
bool unit_image_read(UnitImage *image);
// Its kernels' symbols, without the cost of unit_image_read.
StrList unit_image_kernels(const UnitImage *image);
// A cubin that the driver can load, of the first image. The others are what its relocatable code needs.
// `ptx` may stand in for the first one's, or be NULL.
bool images_executable(const ImageScope *scope, UnitImages images, const char *ptx, const char **cubin);
