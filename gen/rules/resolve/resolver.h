// What the parts of resolve.c's work share.
#pragma once

#include "model/unit/setup.h"
#include "rules/resolve/resolved.h"

typedef struct {
    Scope *scope;
    const Project *project;
    Toolchain *toolchain;
    const char **native; // see archs_add
    Resolved *resolved;
    UnitSetup units;
    Map libraries;      // Library by path, once inspected
    Map shared_objects; // SharedObject by path, once read
} Resolver;

// recipes.c. `request` says what is wanted, and may hold further flags. `archs` replaces those of the
// settings.
bool resolve_recipe(Resolver *resolver, const Target *target, const Settings *settings, ArchSpellings archs,
                    bool lto, Request request, const Recipe **recipe);
// closure.c
bool resolve_closure(Resolver *resolver, const Target *target, Closure *closure);
// indirect.c. The closure has its libraries and its run path.
void resolve_indirect_libraries(Resolver *resolver, Closure *closure);
// device_link.c. Sets the target's device link, if its closure needs one.
bool resolve_device_link(Resolver *resolver, ResolvedTarget *resolved);
