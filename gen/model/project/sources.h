// From paths and globs to a target's files. A plain path must exist or be a target's output; a glob may match
// nothing.
#pragma once

#include "model/project/model.h"
#include "model/project/scope.h"

// Fills in the target's sources, or a command's inputs. Its settings must be known.
bool sources_collect(Scope *scope, Project *project, Target *target);
// Adds the "inputs" of `block`, which may be NULL, to `settings`. `target` is the block's, or NULL for
// "defaults".
bool sources_read_inputs(Scope *scope, const Project *project, const Target *target, const cJSON *block,
                         Settings *settings);
// The files of a target's "foreach", less its "exclude".
bool sources_for_each(Scope *scope, const Project *project, const cJSON *origin, StrList *files);
// By the extension.
Language source_language(const char *path);
bool source_is_header(const char *path);
