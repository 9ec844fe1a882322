// What verify, capture and replay share: the request, the build folders, and a job's launch for a kernel.
#pragma once

#include "inspect/replay/results.h"
#include "inspect/verify/buffers.h"
#include "inspect/verify/kernel_pairs.h"
#include "run/folder/backend.h"

enum { DEFAULT_LAUNCHES = 2, DEFAULT_VARIANTS = 256, DEFAULT_SHAPES = 64, DEFAULT_TIMEOUT = 30 };

// Zeros stand for "not given".
typedef struct {
    Query query;
    GenRequest gen;
    BackendRun build;
    const char *program; // a target; `command` then holds its arguments
    StrList command;
    OutputMode output; // of the command
    bool is_built;     // the caller has seen to that, and `build` has the command's targets

    Side side;
    const double *rtol, *atol;
    NamedTypes types;
    size_t launches, shapes, timeout;
} VerifyRequest;

typedef struct {
    const VerifyRequest *request;
    const char *start; // the folder in which the command was given
    VEC(Workspace *) workspaces;
    const char *scratch; // absolute
    unsigned gpu;

    // Set by session_build.
    ProcessSpec command;
    const char *cupti;
    StrList built; // the targets of the command; none if it is no target
} Session;

// Close it even if this fails.
bool session_open(Session *session, const VerifyRequest *request);
void session_close(const Session *session);
// For running the command: finds the GPU and CUPTI, builds, and finds the kernels.
bool session_build(Session *session, KernelChoice choice, PairSearch *search);
// Where a build folder keeps its captures. Absolute.
const char *captures_folder(const Workspace *workspace);
// It keeps itself out of git.
bool captures_folder_make(const Workspace *workspace);

// Fails, with the reason, if the pair cannot run on this capture. `unchanged` are variables that the program
// is known not to have written.
bool session_add_launch(const Session *session, const KernelPair *pair, const char *path, StrList unchanged,
                        ReplayJob *job);
// Warns of each --type that names no buffer of the job.
void session_check_types(const Session *session, const ReplayJob *job);
// As verification_note_gain.
bool pair_note_gain(const KernelPair *pair, Side side, Results results, double speedup);
