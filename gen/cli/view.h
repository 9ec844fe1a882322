// `--source`, for the commands that print a function.
#pragma once

#include "workspace/query.h"

bool print_with_source(const Query *query, bool as_machine_code);
