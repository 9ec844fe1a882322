// Spelling the statements of one listing with the names of another.
#pragma once

#include "formats/ptx/listing.h"

// Gives each symbol of `listing` the name of its twin in `target`, or else one that is free there, and makes
// room in the ranges. A symbol of an old base that has no twin gets a name that nothing declares.
void renaming_choose(Listing *listing, Listing *target);
// The same for the old base itself, which appears only in conflicts.
void renaming_choose_for_old(Listing *old_base);
// Adds the statement's text, without its lead. The numbers of calls are those of `like`, unless that is NULL.
void add_renamed(Buffer *out, const Statement *statement, const Statement *like);
