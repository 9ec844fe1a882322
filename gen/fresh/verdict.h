// "Must this run?", for every front door. The records give the answer. The stand-in asks for it. Ninja and
// Make go by dates, so they are told: a step has a stamp only while dates can be trusted to notice a change,
// and without one it runs.
#pragma once

#include "fresh/tracker.h"

typedef enum { DRIVER_NINJA, DRIVER_MAKE, DRIVER_STAND_IN } Driver;

// For the work whose record is at `record_path`.
bool must_run(const Layout *layout, const char *record_path, const char *command);

// Before a step's tools run. Its first output names it.
bool stamp_revoke(const Layout *layout, const char *output);
// After they have succeeded: the depfile, the record and the stamp.
bool step_conclude(Tracker *tracker, const char *output, Driver driver, const char *command);

// Revokes the stamp of each step whose record no longer holds. For Ninja, also notes what calls for the next
// audit.
bool audit(const Layout *layout, Driver driver, bool ignores_variables);
// Revokes the stamp of each step whose searches one of these files could win once it is made. No audit can
// see that in time: the file comes in the middle of a build.
bool audit_expect(const Layout *layout, StrList files);
// Revokes them all.
bool audit_distrust_all(const Layout *layout);
