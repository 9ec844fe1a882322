// The file that holds one launch. The injected library writes it, and capture.c reads it:
//
//   CaptureHeader, the bytes of each region, and the index
//
// The index is a CaptureLaunch, its CaptureRegions, its CapturePointers, a uint32_t for the size of each
// parameter, the parameters' bytes, and then strings, each with a NUL: the kernel's symbol, the GPU's name,
// and the name of each variable. Zeros may be holes in the file.
#pragma once

#include <stdint.h>

#define CAPTURE_MAGIC "cuninja capture"
enum { CAPTURE_VERSION = 1, CAPTURE_ALIGNMENT = 64, CAPTURE_CHUNK = 4 << 20 };

typedef struct {
    char magic[16];
    uint64_t version;
    uint64_t index_offset, index_size; // the file ends with the index
    uint64_t index_checksum;           // XXH3
} CaptureHeader;

// Launches of one shape differ only in their arguments.
typedef struct {
    uint32_t grid[3], block[3];
    uint32_t cluster[3]; // zeros unless the launch names one
    uint32_t shared, is_cooperative;
} LaunchShape;

typedef struct {
    LaunchShape shape;
    int32_t carveout;
    uint32_t has_large_clusters;
    uint32_t arch; // 90
    uint8_t uuid[16];
    uint64_t stack_size;
    uint64_t number; // among its process's launches of the kernel, from 1
    // Variables come first among the regions.
    uint32_t variable_count, region_count, pointer_count, parameter_count;
} CaptureLaunch;

// An allocation, or a variable of the kernel's module.
typedef struct {
    uint64_t address, size;
    uint64_t offset;   // in the file
    uint64_t checksum; // XXH3 of each CAPTURE_CHUNK, seeded with that of the one before
    uint64_t holds_pointers;
} CaptureRegion;

enum { HELD_BY_PARAMETER = 0, HELD_BY_REGION = 1, NO_TENSOR_TYPE = -1 };

// How the kernel can come to a region. Its holder is always one that an earlier pointer has led to.
typedef struct {
    uint32_t holder_kind, holder;
    uint64_t holder_offset;
    uint32_t region;
    int32_t tensor_type; // CUtensorMapDataType, if a tensor map was made for this address
    uint64_t offset;
} CapturePointer;
