// The first description that `cuninja init` writes.
#pragma once

#include "adopt/import/source_scan.h"
#include "base/json.h"

// The project is named after the working folder.
cJSON *starter_description(SourceScan found);
