// Text in zlib's format.
#pragma once

#include "base/str.h"

// As fast as zlib can. Empty if that fails.
Bytes text_deflate(Bytes text);
// `size` is that of the text. NULL if `packed` is damaged.
const char *text_inflate(Bytes packed, size_t size);
