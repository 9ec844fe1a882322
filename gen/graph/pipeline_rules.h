// The rules that carry out a recipe.
#pragma once

#include "graph/pipeline.h"

// What sets one source's rules apart from others with the same recipe. Editable files are named by patterns.
typedef struct {
    Map pins;               // the pin's path, by editable file
    StrList leftovers;      // editable files that the recipe no longer makes
    StrList leftover_files; // the paths of those that exist
} Particulars;

typedef VEC(const Rule *) Rules;

bool pipeline_rules(const Pipeline *pipeline, const Job *job, const Particulars *particulars, Rules *rules);
