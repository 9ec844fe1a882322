// The files that a build makes by other means than a compiler. Its description lacks their rules.
#pragma once

#include "adopt/import/imported.h"

#include <stdint.h>

// Lists as lost the sources, headers and libraries that were made after `build_start`.
void note_generated_inputs(Imported *imported, int64_t build_start);
