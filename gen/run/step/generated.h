// What a "command" target has written at one of its outputs, a file or a folder. Users may change such files,
// or have had their own in that place, so nothing there is removed or lost unless this ledger knows it.
#pragma once

#include "base/layout.h"
#include "base/map.h"
#include "rules/fresh/record.h"

// An output before its command runs.
typedef struct {
    const Layout *layout;
    const char *output;
    Map known;      // the ledger's entries, by path
    Map signatures; // of the files that are there
    Map hashes;     // of those among them that are the output itself, or in the ledger
    StrList saved;  // those with changes by hand, of which a copy is kept
} Generated;

typedef struct {
    StrList intact, changed;
    StrList folders; // that the command made; each after those in it
} GeneratedFiles;

const char *generated_ledger(const Layout *layout, const char *output);
// Call these around each run, the second also after a failure. `last` is the step's record.
bool generated_begin(const Layout *layout, const char *output, const Record *last, Generated *generated);
bool generated_end(const Generated *generated);

// What commands have made in this build folder or for it, whether or not they still exist.
GeneratedFiles generated_files(const Layout *layout);
// Whether a command made this file, and it is unchanged.
bool generated_is_intact(const Layout *layout, const char *output);
// Takes a file out of the way. Unless it is intact, it goes to the saved files, with a note.
bool generated_withdraw(const Layout *layout, const char *output);
