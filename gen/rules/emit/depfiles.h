// A step's headers, as each back end reads them. Names are given from the build folder.
#pragma once

#include "base/list.h"

bool ninja_depfile_holds(const char *name);
const char *ninja_depfile(StrList names);
bool make_depfile_holds(const char *name);
const char *make_depfile(const char *stamp, StrList names);
