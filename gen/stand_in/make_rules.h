// What deps.mk includes: rules for each output, and an audit for the changes that dates do not show.
#pragma once

#include "base/layout.h"
#include "base/list.h"

// The argument with which deps.mk calls the stand-in, before its folder.
#define AUDIT_ARGUMENT "--cuninja-audit"

typedef struct {
    const char *output;
    StrList files, pin_folders;
    StrList records; // of the steps behind it
    StrList notes;   // the other files that were written for it
} MakeRules;

bool make_rules_write_head(const Layout *layout);
bool make_rules_write(const Layout *layout, const MakeRules *rules);
// Has Make remake each output for which a step must run.
bool make_rules_audit(const Layout *layout);
