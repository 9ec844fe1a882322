// Large intermediate files that the nvcc wrapper has deleted to save disk. Records take such a file to be as
// it was, so nothing runs for its sake until a step needs to read it.
#pragma once

#include "base/file.h"

bool file_evict(const char *path);
bool file_is_evicted(const char *path);
// From now on it counts as missing.
bool file_recall(const char *path);
// Its signature, or the one that it had when it was evicted.
const char *standing_signature(const char *path) NEVER_NULL;
const char *standing_signature_of(const char *path, FileInfo info) NEVER_NULL;
// The same for the hash of its content.
const char *standing_hash(const char *path) NEVER_NULL;
