// The part of the CUDA driver's ABI that capture and replay use. It is declared here so that cuninja builds
// without a toolkit. The mock driver of the tests is built against the real headers, and so checks it.
#pragma once

#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

#define DRIVER_LIBRARY "libcuda.so.1"

typedef int CuResult; // 0 is success
typedef uint64_t CuAddress;
typedef struct CuContext *CuContext;
typedef struct CuModule *CuModule;
typedef struct CuFunction *CuFunction; // or a CUkernel, which launches take as well
typedef struct CuStream *CuStream;
typedef struct CuEvent *CuEvent;
typedef struct CuGraph *CuGraph;
typedef struct CuGraphNode *CuGraphNode;
typedef struct CuGraphExec *CuGraphExec;

enum { CU_NOT_READY = 600 };
enum {
    CU_DEVICE_MULTIPROCESSORS = 16,
    CU_DEVICE_L2_SIZE = 38,
    CU_DEVICE_MAJOR = 75,
    CU_DEVICE_MINOR = 76,
    CU_DEVICE_MOST_SHARED = 97,
};
enum { CU_LIMIT_STACK = 0 };
enum {
    CU_FUNCTION_DYNAMIC_SHARED = 8,
    CU_FUNCTION_CARVEOUT = 9,
    CU_FUNCTION_CLUSTER_WIDTH = 11, // height and depth follow
    CU_FUNCTION_LARGE_CLUSTERS = 14,
};
enum { CU_LAUNCH_COOPERATIVE = 2, CU_LAUNCH_CLUSTER = 4 };
enum {
    CU_POINTER_RANGE_START = 11,
    CU_POINTER_RANGE_SIZE = 12,
    CU_POINTER_MAPPING_SIZE = 18,
    CU_POINTER_MAPPING_START = 19,
};
enum { CU_NODE_KERNEL = 0, CU_NODE_GRAPH = 4 };
enum { CU_CAPTURE_MODE_RELAXED = 2, CU_STREAM_PER_THREAD_HANDLE = 2, CU_EXTRA_BUFFER = 1 };
enum { CU_LOCATION_DEVICE = 1, CU_ALLOCATION_PINNED = 1, CU_ACCESS_READ_WRITE = 3 };

typedef union {
    uint32_t numbers[16];
    uint64_t alignment;
} CuLaunchValue;

typedef struct {
    int id;
    CuLaunchValue value;
} CuLaunchAttribute;

typedef struct {
    uint32_t grid[3], block[3], shared;
    CuStream stream;
    CuLaunchAttribute *attributes;
    unsigned attribute_count;
} CuLaunchConfig;

typedef struct {
    CuFunction function;
    uint32_t grid[3], block[3], shared;
    void **parameters, **extra;
    CuFunction kernel;
    CuContext context;
} CuKernelNode;

typedef struct {
    int type, handle_types, location, device;
    void *windows_data;
    uint64_t flags;
} CuAllocationProperties;

typedef struct {
    int location, device, flags;
} CuAccess;

// The name in the table, the ending of the exported symbol, and the parameters.
#define DRIVER_FUNCTIONS(X)                                                                                  \
    X(cuInit, "", unsigned)                                                                                  \
    X(cuGetErrorString, "", CuResult, const char **)                                                         \
    X(cuDeviceGetCount, "", int *)                                                                           \
    X(cuDeviceGetName, "", char *, int, int)                                                                 \
    X(cuDeviceGetUuid, "_v2", uint8_t *, int)                                                                \
    X(cuDeviceGetAttribute, "", int *, int, int)                                                             \
    X(cuDevicePrimaryCtxRetain, "", CuContext *, int)                                                        \
    X(cuCtxSetCurrent, "", CuContext)                                                                        \
    X(cuCtxGetDevice, "", int *)                                                                             \
    X(cuCtxSynchronize, "", void)                                                                            \
    X(cuCtxGetLimit, "", size_t *, int)                                                                      \
    X(cuCtxSetLimit, "", int, size_t)                                                                        \
    X(cuModuleLoadData, "", CuModule *, const void *)                                                        \
    X(cuModuleUnload, "", CuModule)                                                                          \
    X(cuModuleGetFunction, "", CuFunction *, CuModule, const char *)                                         \
    X(cuModuleGetGlobal, "_v2", CuAddress *, size_t *, CuModule, const char *)                               \
    X(cuKernelGetFunction, "", CuFunction *, CuFunction)                                                     \
    X(cuFuncGetModule, "", CuModule *, CuFunction)                                                           \
    X(cuFuncGetName, "", const char **, CuFunction)                                                          \
    X(cuFuncGetParamInfo, "", CuFunction, size_t, size_t *, size_t *)                                        \
    X(cuFuncGetAttribute, "", int *, int, CuFunction)                                                        \
    X(cuFuncSetAttribute, "", CuFunction, int, int)                                                          \
    X(cuLaunchKernelEx, "", const CuLaunchConfig *, CuFunction, void **, void **)                            \
    X(cuPointerGetAttributes, "", unsigned, int *, void **, CuAddress)                                       \
    X(cuMemAlloc, "_v2", CuAddress *, size_t)                                                                \
    X(cuMemFree, "_v2", CuAddress)                                                                           \
    X(cuMemAllocHost, "_v2", void **, size_t)                                                                \
    X(cuMemAddressReserve, "", CuAddress *, size_t, size_t, CuAddress, uint64_t)                             \
    X(cuMemAddressFree, "", CuAddress, size_t)                                                               \
    X(cuMemCreate, "", uint64_t *, size_t, const CuAllocationProperties *, uint64_t)                         \
    X(cuMemRelease, "", uint64_t)                                                                            \
    X(cuMemMap, "", CuAddress, size_t, size_t, uint64_t, uint64_t)                                           \
    X(cuMemUnmap, "", CuAddress, size_t)                                                                     \
    X(cuMemSetAccess, "", CuAddress, size_t, const CuAccess *, size_t)                                       \
    X(cuMemcpyAsync, "", CuAddress, CuAddress, size_t, CuStream)                                             \
    X(cuMemsetD8Async, "", CuAddress, unsigned char, size_t, CuStream)                                       \
    X(cuStreamQuery, "", CuStream)                                                                           \
    X(cuStreamSynchronize, "", CuStream)                                                                     \
    X(cuStreamIsCapturing, "", CuStream, int *)                                                              \
    X(cuThreadExchangeStreamCaptureMode, "", int *)                                                          \
    X(cuEventCreate, "", CuEvent *, unsigned)                                                                \
    X(cuEventRecord, "", CuEvent, CuStream)                                                                  \
    X(cuEventElapsedTime, "", float *, CuEvent, CuEvent)                                                     \
    X(cuGraphCreate, "", CuGraph *, unsigned)                                                                \
    X(cuGraphClone, "", CuGraph *, CuGraph)                                                                  \
    X(cuGraphDestroy, "", CuGraph)                                                                           \
    X(cuGraphGetNodes, "", CuGraph, CuGraphNode *, size_t *)                                                 \
    X(cuGraphGetEdges, "_v2", CuGraph, CuGraphNode *, CuGraphNode *, uint64_t *, size_t *)                   \
    X(cuGraphNodeGetType, "", CuGraphNode, int *)                                                            \
    X(cuGraphNodeFindInClone, "", CuGraphNode *, CuGraphNode, CuGraph)                                       \
    X(cuGraphDestroyNode, "", CuGraphNode)                                                                   \
    X(cuGraphChildGraphNodeGetGraph, "", CuGraphNode, CuGraph *)                                             \
    X(cuGraphKernelNodeGetParams, "_v2", CuGraphNode, CuKernelNode *)                                        \
    X(cuGraphKernelNodeGetAttribute, "", CuGraphNode, int, CuLaunchValue *)                                  \
    X(cuGraphKernelNodeSetParams, "_v2", CuGraphNode, const void *)                                          \
    X(cuGraphMemcpyNodeSetParams, "", CuGraphNode, const void *)                                             \
    X(cuGraphMemsetNodeSetParams, "", CuGraphNode, const void *)                                             \
    X(cuGraphNodeSetParams, "", CuGraphNode, const void *)                                                   \
    X(cuGraphInstantiateWithFlags, "", CuGraphExec *, CuGraph, uint64_t)                                     \
    X(cuGraphLaunch, "", CuGraphExec, CuStream)                                                              \
    X(cuGraphExecDestroy, "", CuGraphExec)

#define DECLARE_DRIVER_FUNCTION(name, ending, ...) CuResult (*name)(__VA_ARGS__);
typedef struct {
    DRIVER_FUNCTIONS(DECLARE_DRIVER_FUNCTION)
} Driver;

// Returns the first symbol that `library` lacks, or NULL. Drivers have them all since CUDA 12.4.
static inline const char *driver_bind(Driver *driver, void *library)
{
#define DRIVER_SLOT(name, ending, ...) {#name ending, (void **)&driver->name},
    const struct {
        const char *symbol;
        void **slot;
    } slots[] = {DRIVER_FUNCTIONS(DRIVER_SLOT)};
    for (size_t i = 0; i < sizeof slots / sizeof *slots; i++) {
        *slots[i].slot = dlsym(library, slots[i].symbol);
        if (!*slots[i].slot)
            return slots[i].symbol;
    }
    return NULL;
}

static inline const char *driver_error(const Driver *driver, CuResult result)
{
    const char *text = NULL;
    return !driver->cuGetErrorString(result, &text) && text ? text : "an unknown error";
}
