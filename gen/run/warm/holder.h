// One tool's server, as its step manages it. No trouble here fails the step: it goes into the log.
#pragma once

#include "run/warm/hold_points.h"
#include "run/warm/launch.h"
#include "run/warm/lease.h"
#include "run/warm/warm.h"

typedef struct {
    const WarmTool *tool;
    const char *lease_path, *socket_path;
    Lease lease;
} Holder;

// Fails if the tool must run cold. Stops a server that was started with other flags, tools or variables.
bool holder_open(const WarmTool *tool, Holder *holder);
void holder_save(const Holder *holder);
void holder_log(const WarmTool *tool, const char *pattern, ...) PRINTF_LIKE(2);

Outcome holder_fork(Holder *holder);
void holder_drop(Holder *holder, const char *reason);
// Drops the server if `point` saves so much more than its own that a new start pays.
void holder_follow(Holder *holder, const Point *point, size_t text_size);

// A tool that could not be held is tried ever more rarely. Counts this run.
bool holder_may_start(Holder *holder);
// Runs the tool so that it leaves a server at `point`. One of the next two must follow.
Outcome holder_start(Holder *holder, const Point *point, StrList settings);
void holder_accept(Holder *holder, const Point *point);
void holder_reject(Holder *holder, const char *reason);
