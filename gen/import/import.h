// A build's compiler calls, as sources, settings and products.
#pragma once

#include "import/trace.h"
#include "project/project.h"

// One item of a setting. The words of a flag that has several stay together.
typedef struct {
    const char *key;
    StrList words;
} ImportedFlag;

typedef VEC(ImportedFlag) ImportedFlags;

typedef struct {
    const char *path;
    Language language;
    ImportedFlags facts;
    StrList users; // the outputs that it goes into
} ImportedSource;

typedef struct {
    const char *output;
    TargetType type;
    VEC(ImportedSource *) sources;
    StrList deps; // outputs
    ImportedFlags facts;
    bool device_link;
    const char *name;
} ImportedProduct;

typedef struct {
    const char *root;
    VEC(ImportedProduct *) products;
    const char *cc, *cxx; // NULL for the usual ones
    StrList lost;
} Imported;

// Paths come out relative to `root`.
Imported import_calls(Calls calls, const char *root);
