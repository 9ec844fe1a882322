// Noticing that a tool was replaced.
#pragma once

#include "toolchain/toolchain.h"

// The files and folders to watch. Folders that hold `root` are left out.
StrList toolchain_watched(const Toolchain *toolchain, const char *root);
