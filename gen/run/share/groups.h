// Which sources of a build begin alike. Each step notes the points of its text, so those that follow find
// their group without knowing the project, and a build may have any number of groups.
#pragma once

#include "run/share/points.h"
#include "run/share/shared_build.h"

#include <stdint.h>

// With more, sources that are compiled side by side are done no sooner if one parses for all.
enum { FEW_CORES = 2 };
// So many sources that begin with the very same lines are a group of their own.
enum { MANY_SIBLINGS = 8 };

// The sources that one tool compiles with the same flags.
typedef struct {
    const char *folder;
    // Whether the shared work of a point can be used. `place` is a path, to which files add their endings.
    bool (*is_ready)(const char *place);
    // What it takes to start shared work, beyond parsing the beginning: so many more parses of it.
    size_t start_cost;
    size_t expected; // further sources that are likely to have the last point
} Peers;

typedef enum { WORK_NONE, WORK_THERE, WORK_FAILED } WorkState;

// What the build knows of one of a source's points.
typedef struct {
    size_t size;
    size_t users;   // other sources that have it
    WorkState work; // it is there once it is being started
} PointUse;

typedef VEC(PointUse) PointUses;

typedef struct {
    const SharePoint *point; // NULL if nothing is to be shared
    const char *refusal;     // why not
    size_t size;
    const char *place;
    int lock; // held by the one step that is to start the work; else -1
} Choice;

// `argv` names no file of one source.
const char *peers_folder(const SharedBuild *build, StrList argv) NEVER_NULL;
void peers_note(const Peers *peers, SharePoints points);
Choice peers_choose(const Peers *peers, SharePoints points);
// For a step that cannot act on its choice. Returns `reason`.
const char *choice_decline(const Choice *choice, const char *reason);
// The index of the point to use, or the count. A new start must pay, supposing that as many sources will
// follow as have come, and it must fit.
size_t point_to_use(PointUses uses, size_t start_cost, uint64_t free_memory);
// Where to start in place of `index`. Sources often part within their last few headers, and each can parse
// those in much less time than a second start would take.
size_t point_with_margin(PointUses uses, size_t index);

// Of all work that the build has started.
StrList work_places(const SharedBuild *build);
bool work_is_starting(const char *place);
// It is not started again in this build.
void work_give_up(const char *place, const char *reason);
// Why it was given up, or NULL.
const char *work_failure(const char *place);
