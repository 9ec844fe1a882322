// What the sides share: listing a workspace's cubins, and making them of other PTX.
#pragma once

#include "inspect/sides/side.h"

typedef enum { PTX_COMPILED, PTX_PINNED, PTX_EDITED } PtxVersion;

// As the build names them, whether or not they exist.
SideCubins cubins_list(const SideScope *scope);
// Gives each the PTX of that version and its cubin, from the build if that has it. The compiler's PTX must be
// up to date.
bool cubins_assemble(SideCubins cubins, PtxVersion version);
// Has the back end make them. For a description.
bool cubins_build(const Workspace *workspace, SideCubins cubins);
// The same for one unit in every build and every revision.
const char *unit_identity(const Unit *unit);
