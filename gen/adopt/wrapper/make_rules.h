// What deps.mk includes: rules for each output, and an audit for the changes that dates do not show.
#pragma once

#include "base/layout.h"
#include "base/list.h"

// The argument with which deps.mk calls the nvcc wrapper, before its folder.
#define AUDIT_ARGUMENT "--cuninja-audit"
// And the one with which `cuninja exec` asks where deps.mk is.
#define DEPS_ARGUMENT "--cuninja-deps"

typedef struct {
    const char *output;
    const char *target; // Make's name for it, if that is known
    StrList files, pin_folders;
    StrList records;           // of the steps behind it
    StrList notes;             // the other files that were written for it
    bool is_watched_otherwise; // through a depfile, or by a Make in another folder
} MakeRules;

// For a target whose recipe compiles `source` on the way.
typedef struct {
    const char *target, *key, *source;
    StrList files;
} IndirectRules;

// The path of deps.mk.
const char *make_rules_head(Layout layout);
bool make_rules_write_head(const Layout *layout);
bool make_rules_write(const Layout *layout, const MakeRules *rules);
bool make_rules_write_indirect(const Layout *layout, const IndirectRules *rules);
// The pins that Make will find in these folders, as prerequisites.
const char *make_rules_pins_in(StrList folders);
// Whether that covers them all.
bool make_rules_can_search(StrList folders);
// Has Make remake each output for which a step must run.
bool make_rules_audit(const Layout *layout, bool *has_changes);
bool make_rules_remake_all(const Layout *layout);
// The same, with the rules that another version wrote, which serve until then.
bool make_rules_take_over(const Layout *layout);
bool make_rules_remove(const Layout *layout, const char *target);
// Whether a Make has called the nvcc wrapper with no sign of reading deps.mk or a depfile. Call in the root.
bool make_rules_seem_unread(const Layout *layout);
