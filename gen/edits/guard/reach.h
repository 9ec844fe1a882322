// Whether what an editable file should hold has reached the outputs, by the records of the steps in between.
#pragma once

#include "base/map.h"
#include "model/unit/unit.h"

typedef struct {
    const Layout *layout;
    Map readers; // by the file that they read
    Map behind;  // the outputs that have been found to lack something
} Reach;

typedef struct {
    bool is_built;      // some tool has read just this code
    const char *behind; // the last output that exists and lacks it, or NULL
} Arrival;

typedef struct {
    const char *what; // as "the hand edit"; NULL if nothing is missing
    const char *arch;
} MissingPart;

Reach reach_open(const Layout *layout, Units units);
// `digest` is the merged_digest that the file `path` of `unit` has, or will have once it is built.
Arrival reach_follow(Reach *reach, const Unit *unit, const char *path, const char *digest);
// The same question for all files of one of the nvcc wrapper's units.
MissingPart reach_missing_part(const Layout *layout, const Unit *unit);
// Also counts all that is made of `path` as behind if the compiler must run first.
void reach_follow_source(Reach *reach, const char *path);
// What a step notes of an editable file that it has read.
const char *reach_note(const char *path, const char *digest);
