// cudafe++'s output, parted into a header that can be precompiled for several sources, and the rest.
#pragma once

#include "run/share/points.h"

// cudafe++ gives each unnamed namespace a name: this, and the module id.
#define UNNAMED_NAMESPACE "_GLOBAL__N_"

typedef struct {
    Bytes original;
    const char *start; // of what can be shared
    const char *module;
    const char *source; // that it was made of, or NULL
    SharePoints points;
} HostText;

// There are no points unless `module` is as long as the neutral id.
HostText host_text_make(Bytes text, const char *module);
// It has NEUTRAL_MODULE_ID for the module id.
Pieces host_text_header(const HostText *text, const SharePoint *point);
// What is compiled after the precompiled header, once that has been given the module id.
Bytes host_text_rest(const HostText *text, const SharePoint *point);
// GCC forgets a precompiled header's diagnostic pragmas. These flags stand for those that hold for all of it.
StrList host_text_flags(const HostText *text);
