// Reading a saved launch. Nothing in the file is trusted.
#pragma once

#include "base/list.h"
#include "inspect/replay/capture_format.h"

typedef struct {
    Bytes file;
    CaptureLaunch launch;
    const char *symbol, *gpu;
    const char *id; // stands for all of its content
    VEC(CaptureRegion) regions;
    VEC(CapturePointer) pointers;
    VEC(Bytes) parameters;
    StrList variables; // the names of the first regions
} Capture;

// Checks all but the regions' bytes. What it gives, `file` aside, is copied. `path` is for messages.
bool capture_parse(const char *path, Bytes file, Capture *capture);
// Maps the file privately, so that its bytes may be changed.
bool capture_open(const char *path, Capture *capture);
void capture_close(Capture *capture);
// Reads all the regions' bytes.
bool capture_check_memory(const char *path, const Capture *capture);
Bytes capture_region_bytes(const Capture *capture, size_t region);
uint64_t capture_memory_size(const Capture *capture);

// "4x4/256", as `cuninja time` has it, with the cluster and the dynamic shared memory if there are any.
const char *shape_text(const LaunchShape *shape) NEVER_NULL;
// "201 MB"
const char *size_text(uint64_t bytes) NEVER_NULL;
