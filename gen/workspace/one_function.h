// The one function that `ptx show`, `ptx edit` and `sass` are about, in each file that has it.
#pragma once

#include "workspace/selection.h"

typedef struct {
    Selected file;
    const PtxModule *module; // the editable file, as it is on disk
    const PtxItem *item;
} Occurrence;

typedef struct {
    Selection selection;
    VEC(Occurrence) occurrences; // at least one
    bool is_current;             // else the build has stopped, and its error has been printed
} OneFunction;

// Brings its files up to date, as far as that goes. Fails with the choices if the options fit several.
bool one_function_find(const Query *query, OneFunction *found);
// "app: src/k.cu"
const char *occurrence_label(const Occurrence *occurrence);
// Where its text begins.
size_t occurrence_line(const Occurrence *occurrence);
// The one to edit. Fails with the choices, and returns NULL, if that is not clear.
const Occurrence *one_function_file(const OneFunction *found);
