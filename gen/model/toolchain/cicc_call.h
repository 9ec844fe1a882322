// cicc behind its preprocessor, for one source and one architecture.
#pragma once

#include "base/list.h"

typedef struct {
    const char *arch;
    StrList preprocess, command;
    StrList environment; // as in a Plan
} CiccCall;

// The same call with all that it writes in `folder`, from where it also reads the module id.
CiccCall cicc_call_into(CiccCall call, const char *folder);
// Its command, with its environment.
StrList cicc_call_command(const CiccCall *call);
// The words of its command that bear on the PTX: none of them depends on where the build runs.
StrList cicc_call_options(const CiccCall *call);
