// What a step, or gen, found on disk when it last succeeded. Its results are current as long as all of that
// holds; no date is ever compared with another. A record that is missing or damaged holds nothing.
#pragma once

#include "base/list.h"

typedef enum {
    SEEN_PLACE,    // the project's root and the build folder
    SEEN_VARIABLE, // of the environment
    SEEN_INPUT,    // a file that was read, or looked for
    SEEN_HEADER,   // one that was found by a search
    SEEN_PROBE,    // a name that a search may have asked for in vain
    SEEN_FOLDER,   // in which a new file could win a search
    SEEN_OUTPUT,
    SEEN_EDITABLE,  // an output that users may change
    SEEN_SIDE_FILE, // that a tool leaves beside its output
    SEEN_NOTE,      // that cuninja leaves for later steps, or for Make
    SEEN_STEP,      // another record, which must hold too
    SEEN_TARGET,    // the name by which a user's Makefile knows the result
    SEEN_EDITS,     // what an editable file held of edits and pins when it was read
    SEEN_WRAPPER,   // what a compiler's wrapper says that it runs
    SEEN_LISTING,   // a folder whose names a command has read
    SEEN_KIND_COUNT
} SeenKind;

typedef struct {
    SeenKind kind;
    const char *name, *value;
} Seen;

typedef struct {
    const char *command; // NULL if there is no record
    const char *key;     // stands for all that decides the outputs; or NULL
    const char *content; // with a key, the hash of the outputs
    VEC(Seen) seen;
} Record;

Record record_read(const char *path);
// In place, since a step holds the file's lock.
bool record_write(const char *path, const Record *record);
StrList record_names(const Record *record, SeenKind kind);
// NULL if it is not there.
const char *record_value(const Record *record, SeenKind kind, const char *name);
