// Ninja and Make go by dates, which do not show every change. So each of their runs begins with an audit,
// which takes the stamp from every step whose record no longer holds. Without its stamp, a step runs.
#pragma once

#include "base/layout.h"

typedef struct {
    bool has_revoked;
    bool is_settled; // the default targets need no step
} AuditResult;

// Covers the steps of the present rules. `ignores_variables` is for a caller that cannot know their
// environment.
bool audit(const Layout *layout, bool ignores_variables, AuditResult *result);
// Make 4.3 exports variables only to recipes, so the audit that it runs while it reads the rules leaves them
// out. For a recipe: audits again if they differ from those of the last run.
bool audit_variables(const Layout *layout, bool *has_revoked);
// Revokes the stamp of each step whose searches one of these files could win once it is made. No audit can
// see that in time: the file comes in the middle of a build.
bool audit_expect(const Layout *layout, StrList files);
// Removes the stamps and depfiles of the steps that the present rules lack, which no audit looks at.
bool audit_forget_unlisted(const Layout *layout);
// Removes those of all steps.
bool audit_forget_all(const Layout *layout);
