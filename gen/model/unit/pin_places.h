// Where the pins of a source lie: in ptx/SOURCE.pins, in any folder above the source. So every build finds
// them, wherever it runs and whatever it makes.
#pragma once

#include "base/map.h"
#include "model/unit/subproject_roots.h"
#include "model/unit/unit.h"

// Remembers what it has seen of the disk. All but the layout start zeroed.
typedef struct {
    const Layout *layout;
    Map above;                      // by the folder of a source
    const Subprojects *subprojects; // NULL for those that the last gen found
} PinSearch;

// The absolute folders whose ptx/ can hold pins of `source`, the nearest first.
StrList pin_roots(PinSearch *search, const char *source);
// Whether it lies in a build folder.
bool source_is_generated(PinSearch *search, const char *source);
bool source_is_subprojects(PinSearch *search, const char *source);
// The folders for its pins, whether or not they exist.
StrList pin_folders(PinSearch *search, const char *source);
// Only those in a ptx/ that exists.
StrList likely_pin_folders(PinSearch *search, const char *source);
// The one that takes a new pin.
const char *pin_home(PinSearch *search, const char *source);
// The pins of format 2 in these folders; with `arch`, only those for it.
StrList pins_in(StrList folders, const char *arch);
// Those of both formats, for one of a unit's architectures.
StrList unit_pins(PinSearch *search, const Unit *unit, const char *arch);
// The name of a new one.
const char *pin_file_name(const char *function, const char *arch, const char *digest);
// The absolute path of the source whose pins `folder`, below `root`, holds.
const char *pin_folder_source(PinSearch *search, const char *root, const char *folder);
// Stands for `flags` in a pin: on one line, and with no path of this checkout.
const char *pin_flags(PinSearch *search, const char *source, StrList flags);
