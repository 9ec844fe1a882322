// Single facts about PTX as the compiler lays it out, for callers that cannot afford to parse it.
#pragma once

#include "base/list.h"

// Whether it has the directive with which all PTX starts, laid out in any way.
bool ptx_has_version(const char *text);
// The comment before that directive, which names the compiler's build; or NULL.
const char *ptx_banner(const char *text);
// "sm_90", or NULL.
const char *ptx_target(const char *text);
// The files that line information names.
StrList ptx_source_files(const char *text);
bool ptx_has_indirect_call(const char *text);
// Takes the name of the next kernel off `rest`. Its `data` is NULL at the end.
Bytes ptx_next_kernel(const char **rest);
