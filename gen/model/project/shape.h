// Holds a whole description to the key table, the parts that no condition selects included. What passes can
// be read without a check of its JSON types.
#pragma once

#include "model/project/document.h"

bool shape_check(const Document *document);
