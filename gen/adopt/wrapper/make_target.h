// The recipe of Make's that a call is part of. Its target need not be the call's output: the recipe may spell
// that in another way, rename or archive it, or compile in another folder.
#pragma once

#include "adopt/wrapper/make_rules.h"

// NULL unless the Make that runs the call reads deps.mk, or runs under `cuninja exec`.
const char *make_recipe_target(void);
// The same, if it reads deps.mk.
const char *make_target(void);
// Make's name for `output`, if that is the recipe's target and Make runs in the root. Else NULL.
const char *make_target_for(const Layout *layout, const char *output);
// Has Make remake the recipe's target once one of `files` changes. They are for `source`, and `key` stands
// for this compile of it.
bool make_target_watch(const Layout *layout, const char *key, const char *source, StrList files);
// Where the Make that has read deps.mk runs; NULL if there is none.
const char *makes_folder(void);
