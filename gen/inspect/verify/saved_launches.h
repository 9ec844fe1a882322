// `cuninja capture` and `replay`. A build folder keeps one launch of each kernel: the capture, and beside it
// a note of which source the kernel is in.
#pragma once

#include "inspect/verify/session.h"

typedef struct {
    const char *path; // absolute
    Capture capture;  // closed
    uint64_t disk_size;
    ProcessResult process; // of the command
} NewCapture;

// Saves launch `number`, from 1, of the kernel that the request names.
bool capture_command(const VerifyRequest *request, size_t number, NewCapture *made);

bool has_saved_launch(const Workspace *workspace, const char *symbol);
// The absolute paths of the cubins that replays build.
StrList saved_launch_cubins(const Workspace *workspace);
// Both take the saved launches of the kernels that the request names, or all.
bool replay_saved(const VerifyRequest *request, Results *results);
// The same, but a source edit is first replayed from a draft, and again if the whole compile differs. `show`
// gets the results of each.
typedef void ResultsViewer(Results results, const void *context);
bool replay_saved_from_draft(const VerifyRequest *request, Results *results, ResultsViewer *show,
                             const void *context);
// `tool` is a command, such as ncu with its options. Its status is in `process`.
bool replay_saved_under(const VerifyRequest *request, StrList tool, OutputMode mode, ProcessResult *process);

// capture_command.c and replay_saved.c share these.
typedef struct {
    const char *capture_id;
    const char *unit; // its identity
    StrList parameters;
    StrList unchanged; // the variables that still had their initial values
} CaptureNote;

#define CAPTURE_EXTENSION ".capture"

const char *saved_launch_path(const Workspace *workspace, const char *symbol);
bool capture_note_write(const char *capture, const CaptureNote *note);
bool capture_note_read(const char *path, const Capture *capture, CaptureNote *note);
