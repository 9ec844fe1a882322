// What an import has learnt of a build: its sources, settings and products.
// Paths are relative to the root, but for those that the build gave as absolute and that lie outside it.
#pragma once

#include "model/project/project.h"

#include <stdint.h>

// One item of a setting. The words of a flag that has several stay together.
typedef struct {
    const char *key;
    StrList words;
} ImportedFlag;

typedef VEC(ImportedFlag) ImportedFlags;

typedef struct {
    const char *path;
    Language language;
    ImportedFlags flags;
    StrList users; // the outputs that it goes into
} ImportedSource;

typedef struct {
    const char *output;
    TargetType type;
    VEC(ImportedSource *) sources;
    StrList deps; // outputs
    ImportedFlags flags;
    bool device_link;
    const char *name;
    const char *folder;              // where it was linked; NULL for an archive
    const char *file;                // its new name, if that is not the output's
    const char *soversion, *version; // in its soname and in its file's name, or NULL
} ImportedProduct;

typedef struct {
    const char *root;
    VEC(ImportedProduct *) products;
    const char *cc, *cxx; // NULL for the usual ones
    const char *version;  // or NULL
    StrList lost;
} Imported;

// loading.c. Takes sonames and the old build's run paths out of each product's link flags.
void settle_loading(Imported *imported);
// generated.c. Lists as lost the sources, headers and libraries that were made after `build_start`, or that
// lie in the folder of a CMake or Meson build.
void note_generated_inputs(Imported *imported, int64_t build_start);
