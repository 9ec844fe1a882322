// Holds a whole description to the key table, the parts that no condition selects included.
#pragma once

#include "project/document.h"

bool shape_check(const Document *document);
