// From settings to a recipe.
#pragma once

#include "graph/builder.h"

// `request` says what is wanted, and may hold further flags. `archs` replaces those of the settings.
bool request_recipe(Builder *builder, const Target *target, const Settings *settings, ArchSpellings archs,
                    bool lto, Request request, const Recipe **recipe);
