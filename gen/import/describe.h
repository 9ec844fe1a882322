// An imported build as a description, with each setting as high up as it holds.
#pragma once

#include "base/json.h"
#include "import/import.h"

cJSON *import_describe(Imported *imported);
