// The output of a "ptx" target looks editable, but is only a copy of the editable file.
#pragma once

#include "base/layout.h"

// Gives `output` this content, or fails if that would overwrite an edit. `recorded` is the hash of what the
// last build wrote there, should the step's record have it.
bool ptx_output_write(const Layout *layout, const char *output, const char *editable, Bytes content,
                      const char *recorded);
