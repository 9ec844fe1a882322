// The pins that a query names, found and read without a build or a toolkit.
#pragma once

#include "edits/changes/pin.h"
#include "workspace/query.h"

// Whether SOURCE is a file in a folder of pins.
bool query_names_pin_file(const Query *query);
// That pin, or those of SOURCE, or all in the git repository or else below the working folder. --kernel,
// --arch,
// --target and --variant narrow them. Those of format 1 are left out, since they lack their base.
bool pins_on_disk(const Query *query, Pins *pins);
