// Replacing a file that another program may save at any moment.
#pragma once

#include "base/str.h"

typedef enum { EXCHANGE_DONE, EXCHANGE_OVERTAKEN, EXCHANGE_FAILED } ExchangeResult;

// Puts the file `temporary` in the place of `path`, provided that this holds `expected` and that no program
// has it open for writing. A missing file holds nothing. Otherwise `path` keeps the latest save, and the
// result is EXCHANGE_OVERTAKEN. `temporary` is gone if the exchange is done; while it runs, `temporary` may
// be the old file.
ExchangeResult file_exchange_if_holds(const char *temporary, const char *path, Bytes expected);
