// Content hashes, as hexadecimal text.
#pragma once

#include "base/list.h"

// 32 digits.
const char *hash_bytes(Bytes bytes) NEVER_NULL;
const char *hash_list(StrList list) NEVER_NULL;
// 16 digits, for names.
const char *hash_name(const char *text) NEVER_NULL;
// The hash of a file's content, or "missing".
const char *hash_file(const char *path) NEVER_NULL;
// Stands for the files' paths, sizes and dates.
const char *files_fingerprint(StrList paths) NEVER_NULL;
