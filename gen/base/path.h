// Paths as text: a ".." takes back the name before it, even that of a link. Only path_real and path_cwd look
// at the disk.
#pragma once

#include "base/str.h"

// `path` itself if it is absolute. The result has no ".", no "//", and ".." only at its start.
const char *path_join(const char *folder, const char *path) NEVER_NULL;
const char *path_folder(const char *path) NEVER_NULL;
const char *path_name(const char *path) NEVER_NULL;
// The name without its last extension.
const char *path_stem(const char *path) NEVER_NULL;
// With its dot, or "".
const char *path_extension(const char *path) NEVER_NULL;
const char *path_with_extension(const char *path, const char *extension) NEVER_NULL;
// The rest of `path` below `folder`: "." for the folder itself, NULL outside it.
const char *path_below(const char *path, const char *folder);
// The way from `folder` to `path`; both are absolute.
const char *path_relative(const char *path, const char *folder) NEVER_NULL;
// `path`, given from `folder`, as a relative path if it lies in `folder` or was given as one.
const char *path_local(const char *folder, const char *path) NEVER_NULL;
// A spelling that no tool mistakes for an option or a response file.
const char *path_argument(const char *path) NEVER_NULL;

const char *path_cwd(void) NEVER_NULL;
// Absolute, with links resolved as far as the path exists.
const char *path_real(const char *path) NEVER_NULL;
