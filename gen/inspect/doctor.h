// What `cuninja doctor` finds out about the tools that a project would use.
#pragma once

#include "workspace/query.h"

typedef enum {
    FINDING_FINE,
    FINDING_MISSING, // only some builds or commands need it
    FINDING_PROBLEM, // it stops every build
} FindingKind;

typedef struct {
    const char *subject;
    FindingKind kind;
    const char *text;
} Finding;

typedef VEC(Finding) Findings;

bool doctor_examine(const Query *query, StrList defines, Findings *findings);
