// "configure" targets: a template with its values put in, as by CMake's configure_file.
#pragma once

#include "model/project/model.h"
#include "model/project/scope.h"

// The output's name if the target gives none: the template's, without ".in".
bool configure_standard_output(Scope *scope, const Target *target, const char **name);
// Sets the target's `configured`. The template is watched.
bool configure_read(Scope *scope, const Project *project, Target *target);
// `values` holds strings by name. `path` is for messages, and a NUL must follow `template`. Fails for a name
// without a value. `is_source` says that the text is for a compiler.
bool configure_text(const char *path, Bytes template, const Map *values, bool is_source, const char **text);
