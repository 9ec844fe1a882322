// `cuninja doctor`.
#include "inspect/doctor.h"
#include "base/diag.h"
#include "cli/options.h"

#include <stdio.h>

bool command_doctor(const Options *options)
{
    static const char *const marks[] = {
        [FINDING_FINE] = "", [FINDING_MISSING] = "missing: ", [FINDING_PROBLEM] = "PROBLEM: "};
    Findings findings;
    if (!doctor_examine(&options->query, options->defines, &findings))
        return false;
    bool has_problem = false;
    EACH (finding, findings) {
        printf("%-14s %s%s\n", finding->subject, marks[finding->kind],
               str_replace(finding->text, "\n", "\n               "));
        has_problem |= finding->kind == FINDING_PROBLEM;
    }
    fflush(stdout);
    return !has_problem || fail("the lines marked PROBLEM would stop a build");
}
