// `cuninja view`: one kernel's page.
#pragma once

#include "workspace/query.h"

// `against` is a side, and `output` a path from the working folder; both may be NULL. `written` gets the
// page's path, as the user would write it.
bool view_write(const Query *query, const char *against, const char *output, const char **written);
