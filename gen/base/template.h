// The texts under templates/, compiled into the program.
#pragma once

#include "base/list.h"

#define TEMPLATES(X)                                                                                         \
    X(ninja_head, "head.ninja")                                                                              \
    X(ninja_rule, "rule.ninja")                                                                              \
    X(make_top, "top.mk")                                                                                    \
    X(make_head, "head.mk")                                                                                  \
    X(make_rule, "rule.mk")                                                                                  \
    X(make_tail, "tail.mk")                                                                                  \
    X(stand_in_deps, "deps.mk")                                                                              \
    X(fatbin_wrapper, "fatbin-wrapper.in")                                                                   \
    X(fatbin_data, "fatbin-data.s")                                                                          \
    X(embedded_data, "embedded-data.s")                                                                      \
    X(clangd_prelude, "clangd-prelude.in")                                                                   \
    X(starter, "starter.json")

#define DECLARE_TEMPLATE(name, file) extern const char template_##name[];
TEMPLATES(DECLARE_TEMPLATE)

// Replaces each {{name}}; `pairs` alternates names and values. Values are not searched again.
const char *template_fill(const char *text, StrList pairs) NEVER_NULL;
