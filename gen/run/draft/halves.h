// cicc as two commands: its front end, which writes NVVM IR, and NVVM, which makes PTX of that.
#pragma once

#include "base/list.h"

typedef struct {
    StrList front;
    StrList back; // without its files
} CiccHalves;

// `banner` is that of PTX which `cicc` has made. Returns why it cannot be split, or NULL.
const char *cicc_halves(StrList cicc, const char *banner, const char *bitcode, CiccHalves *halves);
