// The depfiles from which Ninja and Make learn what a step has read. Files that do not exist are left out.
#pragma once

#include "base/layout.h"
#include "base/list.h"

// Lists the step's stamp too.
bool depfile_for_ninja(const Layout *layout, const char *output, StrList files);
bool depfile_for_make(const Layout *layout, const char *output, StrList files);
