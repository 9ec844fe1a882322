// Where CUPTI is. Each way of installing the toolkit has another place for it.
#pragma once

#include "model/toolchain/toolchain.h"

// Names a folder with CUPTI's include/ and lib/, in place of the toolkit's.
#define CUPTI_VARIABLE "CUNINJA_CUPTI"

typedef struct {
    const char *include_folder, *library; // absolute
    const char *kernel_record;            // the name of the newest struct for a launch
} Cupti;

bool cupti_find(const Toolchain *toolchain, Cupti *cupti);
// Adds what to do about an error of CUPTI's. `library` may be NULL.
bool cupti_hint(const char *refusal, const char *library);
