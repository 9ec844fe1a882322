// One compiler call's arguments, as settings.
#pragma once

#include "adopt/import/imported.h"
#include "adopt/import/trace.h"
#include "adopt/wrapper/invocation.h"
#include "model/project/link_mode.h"
#include "model/project/macros.h"

typedef struct {
    Invocation invocation;
    ImportedFlags any; // for every language
    ImportedFlags c, not_c;
    ImportedFlags cuda, host; // `host` holds a C or C++ source's flags, under the key "cxx_flags"
    ImportedFlags link;       // but for what is in `line`
    LinkItems line;           // the inputs, libraries and linker flags, in the linker's order
    Macros macros;
} CallFlags;

// Must run in the call's folder. False for a call that builds nothing.
bool call_flags(Imported *imported, const Call *call, CallFlags *flags);
const char *import_path(const Imported *imported, const char *path);
// The same, but a bare name stays one for PATH.
const char *import_program(const Imported *imported, const char *program);
