// From the calls that a build made to what it makes. What cannot be described is listed as lost, never
// guessed.
#pragma once

#include "adopt/import/imported.h"
#include "adopt/import/trace.h"
#include "base/json.h"

Imported import_calls(Calls calls, const char *root);
// describe.c. The same as a description, with each setting as high up as it holds.
cJSON *import_describe(Imported *imported);
