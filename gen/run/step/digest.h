// What preprocessed source amounts to, so that a change which cannot matter is seen not to.
// Sources with equal `tokens` are the same tokens from the same files, in every dialect. The reverse need not
// hold.
#pragma once

#include "base/list.h"

typedef struct {
    const char *exact;    // with the place of each token
    const char *tokens;   // with none
    bool places_matter;   // the source asks where it stands, or shows a compiler that records it
    const char *portable; // the same in every checkout, unless the source asks where it stands
} Digest;

// Blocks under "#if 0", where cudafe++ leaves the device code, count in neither. A NUL must follow the text.
Digest digest_source(Bytes text);

// The end of the C++ token or comment at `start`. A punctuator is taken sign by sign.
const char *source_token_end(const char *start, const char *end);

// Of the files, one after the other.
bool digest_files(StrList sources, Digest *digest);
// Whichever of its two hashes decides the output.
const char *digest_key(Digest digest);
