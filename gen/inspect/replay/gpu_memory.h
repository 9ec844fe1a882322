// A saved launch's memory on the GPU.
#pragma once

#include "inspect/replay/gpu.h"
#include "inspect/replay/job.h"
#include "inspect/replay/own_kernels.h"

// An allocation, a variable, or the unused memory between allocations.
typedef struct {
    size_t size;
    CuAddress saved_address;          // in the program; 0 for a variable that it lacks
    CuAddress address[VERSION_COUNT]; // each version has its own variables
    const char *initial[VERSION_COUNT];
    bool is_variable, holds_pointers, needs_relocation;

    bool is_loaded[VERSION_COUNT];
    bool is_written;     // by any run so far
    bool *written_pages; // the same
    // Copies on the GPU, or 0: of the initial bytes, and of each version's first run, with a flag for each
    // page.
    CuAddress backup, snapshots[VERSION_COUNT], flags;
    Runs runs[VERSION_COUNT];
} Area;

// Where memory of the program's lies here.
typedef struct {
    AddressRange saved;
    CuAddress address[VERSION_COUNT];
} Placement;

typedef VEC(Placement) Placements;

typedef struct {
    VEC(Area) areas; // the capture's regions, the new variables, then the rest
    BufferViews buffers;
    Placements mapped; // whole pages, unless it has exact sizes
    bool has_exact_sizes;
    VEC(CuAddress) allocated;
    uint64_t copied;  // the bytes of the areas' copies
    Placements moved; // the variables, and what could not have the program's addresses
} GpuMemory;

// A version without a module is left out. Close it even if this fails.
bool memory_open(GpuMemory *memory, const Capture *capture, const ReplayLaunch *launch,
                 const CuModule modules[VERSION_COUNT], int device);
void memory_close(GpuMemory *memory);
// Whether an allocation lacks the address that it had in the program.
bool memory_is_moved(const GpuMemory *memory);
size_t area_page_count(const Area *area);

// transfers.c

// Queues the copies that give `version` its initial state.
bool memory_restore(GpuMemory *memory, CodeVersion version);
// Adds a run to each area.
bool memory_read_run(GpuMemory *memory, const OwnKernels *kernels, CodeVersion version);
bool memory_is_written(const GpuMemory *memory);
// After the other side's first run: changes what the output buffers that it left alone start with, and
// forgets the run. If no output is known and `is_idle`, it takes all floating-point buffers. False if there
// are none.
bool memory_scramble(GpuMemory *memory, bool is_idle);
// Points the program's pointers to where `version` has that memory.
void memory_relocate(const GpuMemory *memory, CodeVersion version, char *bytes, size_t size);
