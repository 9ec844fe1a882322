// One try at running a tool on shared work. It writes only into a folder of its own.
#pragma once

#include "run/share/groups.h"
#include "run/share/share.h"
#include "run/warm/launch.h"

#define TOO_SMALL "its headers are too small"
#define NO_FOLDER "the temporary folder cannot be used"

typedef struct {
    const char *path; // where a cold run writes it
    Pieces content;
    bool is_depfile;
} SharedOutput;

typedef struct {
    const SharedTool *tool;
    SharedBuild build;
    const char *folder;
    // For the sources that follow, once the tool has run.
    Peers peers;
    SharePoints unnoted;
    // Its results.
    VEC(SharedOutput) outputs;
    Bytes messages;
    size_t shared_size; // of the text that was parsed once
    bool has_started;   // what it shares
    bool shares_all;    // that it could, so it has no points to tell others of
} Attempt;

// Each returns NULL, or why the tool must run cold.
const char *attempt_preprocessor(Attempt *attempt);
const char *attempt_front_end(Attempt *attempt);
const char *attempt_host_compiler(Attempt *attempt);
// After any good run, for the sources that follow: only its output tells what sharing a preprocessor saves.
void preprocessor_note(const Attempt *attempt);

// held.c. How many sources like `source` the build is likely to come to.
size_t attempt_expects(const Attempt *attempt, const char *source);
// Chooses among `points`, and has them noted: at once on a small machine, and else after the run, so
// that only sources which have had to wait their turn start shared work.
Choice attempt_choose(Attempt *attempt, const Peers *peers, SharePoints points);
// Runs a fork of the chosen server, or else `argv` so that it leaves one. `settings` are for the
// library. Returns as above.
const char *attempt_held(Attempt *attempt, const Choice *choice, StrList argv, StrList settings);
bool held_is_ready(const char *place);
void held_stop_all(const SharedBuild *build);
