// The toolkits, architectures and flags for which tests/splice/run has compared splices with whole runs.
#pragma once

#include "base/list.h"

// `command` is ptxas and its flags. NULL if all have been compared.
const char *uncompared_flag(StrList command);
// A reason not to splice, or NULL. `cubin` is one that `command` made.
const char *why_uncompared(StrList command, Bytes cubin);
// Whether a run on several threads has been compared too. `banner` is text that names the toolkit's release.
bool split_is_compared(StrList command, const char *banner);
