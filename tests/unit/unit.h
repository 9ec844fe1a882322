// What the unit tests share.
#pragma once

#include "base/diag.h"
#include "base/json.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

// cmocka has a fail() of its own, which these tests do not need.
#include <cmocka.h>
#undef fail

#define TEST(name) static void name(void **state __attribute__((unused)))
#define assert_list(list, joined) assert_string_equal(list_join(list, "|"), joined)

static inline void assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part))
        assert_string_equal(text, part);
}
