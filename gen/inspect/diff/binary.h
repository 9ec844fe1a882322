// The cubins in any binary: a program, a library, an archive, an object, a fatbin or a cubin.
#pragma once

#include "inspect/diff/image.h"

typedef VEC(Bytes) BinaryCubins;

bool binary_cubins(const char *path, BinaryCubins *cubins);
// Fails if it has none. With `arch`, such as "90", only those for it.
bool binary_images(const char *path, const char *arch, CodeImages *images);
// The PTX that lies beside one of those, for the same architecture. NULL without it, or without cuobjdump.
const char *binary_ptx(const CodeImage *image);
