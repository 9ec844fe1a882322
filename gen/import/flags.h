// One compiler call's arguments, as settings.
#pragma once

#include "import/import.h"
#include "stand_in/invocation.h"

typedef struct {
    Invocation invocation;
    Facts any;        // for every language
    Facts cuda, host; // `host` holds a C or C++ source's flags, under the key "cxx_flags"
    Facts link;
} CallFacts;

// Must run in the call's folder. False for a call that builds nothing.
bool call_facts(Imported *imported, const Call *call, CallFacts *facts);
const char *import_path(const Imported *imported, const char *path);
