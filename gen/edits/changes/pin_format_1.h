// A file of format 1 holds all the changes of one PTX file, with only a fingerprint of each one's base. The
// compiler's PTX supplies the rest, so that it can be read as ordinary pins, which share the file's path.
#pragma once

#include "edits/changes/pin_sections.h"

typedef struct {
    Pins fitting; // with their bases
    Pins unfit;   // without; and without flags if the file was made under other options
} ConvertedPins;

// `flags` and `options` are those of the compile that made `compiled`.
ConvertedPins pins_from_format_1(const Pin *file, const PtxModule *compiled, const char *flags,
                                 const char *options);
// Whether `base` is what a change from such a file was made on.
bool fingerprint_matches(const Change *change, const PtxModule *base);
// The chosen changes of the file, and those that are there for them alone.
Changes format_1_with_helpers(const Pin *file, Changes chosen, const PtxModule *compiled);
// The file's text without the lines of these changes; NULL if no change is left.
const char *format_1_without(const char *text, const char *module_id, Changes changes);
