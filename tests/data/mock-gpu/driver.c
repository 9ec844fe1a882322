// Stands for libcuda and libcupti. Device memory is host memory, and the one kernel, `scale` of k.cu, runs on the
// host: a number in its machine code says what it does. This is built against the real headers, and holds
// cuninja's own declarations to them.
#define _GNU_SOURCE
#include <cuda.h>
#include <cupti.h>

#include "inspect/replay/cuda_driver.h"

#include <elf.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define SAME(a, b) _Static_assert((size_t)(a) == (size_t)(b), #a)
SAME(sizeof(CuLaunchAttribute), sizeof(CUlaunchAttribute));
SAME(offsetof(CuLaunchAttribute, value), offsetof(CUlaunchAttribute, value));
SAME(offsetof(CuLaunchConfig, attribute_count), offsetof(CUlaunchConfig, numAttrs));
SAME(sizeof(CuKernelNode), sizeof(CUDA_KERNEL_NODE_PARAMS_v2));
SAME(offsetof(CuKernelNode, kernel), offsetof(CUDA_KERNEL_NODE_PARAMS_v2, kern));
SAME(sizeof(CuAllocationProperties), sizeof(CUmemAllocationProp));
SAME(sizeof(CuAccess), sizeof(CUmemAccessDesc));
SAME(sizeof(uint64_t), sizeof(CUgraphEdgeData));
SAME(CU_NOT_READY, CUDA_ERROR_NOT_READY);
SAME(CU_DEVICE_MULTIPROCESSORS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
SAME(CU_DEVICE_L2_SIZE, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
SAME(CU_DEVICE_MOST_SHARED, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
SAME(CU_LIMIT_STACK, CU_LIMIT_STACK_SIZE);
SAME(CU_FUNCTION_DYNAMIC_SHARED, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
SAME(CU_FUNCTION_CARVEOUT, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
SAME(CU_FUNCTION_CLUSTER_WIDTH + 2, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH);
SAME(CU_FUNCTION_LARGE_CLUSTERS, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED);
SAME(CU_LAUNCH_COOPERATIVE, CU_LAUNCH_ATTRIBUTE_COOPERATIVE);
SAME(CU_LAUNCH_CLUSTER, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
SAME(CU_POINTER_MAPPING_SIZE, CU_POINTER_ATTRIBUTE_MAPPING_SIZE);
SAME(CU_POINTER_MAPPING_START, CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR);
SAME(CU_NODE_KERNEL, CU_GRAPH_NODE_TYPE_KERNEL);
SAME(CU_NODE_GRAPH, CU_GRAPH_NODE_TYPE_GRAPH);
SAME(CU_CAPTURE_MODE_RELAXED, CU_STREAM_CAPTURE_MODE_RELAXED);
SAME(CU_ALLOCATION_PINNED, CU_MEM_ALLOCATION_TYPE_PINNED);
SAME(CU_ACCESS_READ_WRITE, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);

enum { ROUNDS = 41000001, HALVES, RACES, CRASHES, HANGS, MAKES_NAN, OVERRUNS, STORES_NOTHING, HURRIES, PRINTS_IF_EMPTY,
       FAILS_AT_TWO, FAILS_IF_DELAYED, BEHAVIOURS_END };
enum { IN_EACH_DELAY = 40503 };

typedef struct {
    const char *cubin;
    size_t size;
    float *factor; // its one variable
} Module;

static struct {
    CUdeviceptr start;
    size_t size;
} blocks[64];
static size_t block_count;
static CUpti_CallbackFunc callback;
static CUresult state;
static float clock_ms;
static const char scrubber, comparer;

// Those that need do nothing.
#define SUCCEED(name) __asm__(".globl " #name "\n.set " #name ", succeed\n.type " #name ", @function");
__attribute__((used)) static int succeed(void) { return 0; }
SUCCEED(cuDeviceGetUuid_v2) SUCCEED(cuDevicePrimaryCtxRetain) SUCCEED(cuCtxSetCurrent) SUCCEED(cuCtxGetDevice)
SUCCEED(cuCtxGetLimit) SUCCEED(cuCtxSetLimit) SUCCEED(cuModuleUnload) SUCCEED(cuKernelGetFunction) SUCCEED(cuFuncGetName)
SUCCEED(cuFuncGetAttribute) SUCCEED(cuFuncSetAttribute) SUCCEED(cuMemFree_v2) SUCCEED(cuMemAddressFree) SUCCEED(cuMemCreate)
SUCCEED(cuMemRelease) SUCCEED(cuMemUnmap) SUCCEED(cuMemSetAccess) SUCCEED(cuMemsetD8Async) SUCCEED(cuStreamIsCapturing)
SUCCEED(cuThreadExchangeStreamCaptureMode) SUCCEED(cuGraphCreate) SUCCEED(cuGraphClone) SUCCEED(cuGraphDestroy)
SUCCEED(cuGraphGetNodes) SUCCEED(cuGraphGetEdges_v2) SUCCEED(cuGraphNodeGetType) SUCCEED(cuGraphNodeFindInClone)
SUCCEED(cuGraphDestroyNode) SUCCEED(cuGraphChildGraphNodeGetGraph) SUCCEED(cuGraphKernelNodeGetParams_v2)
SUCCEED(cuGraphKernelNodeGetAttribute) SUCCEED(cuGraphKernelNodeSetParams_v2) SUCCEED(cuGraphMemcpyNodeSetParams)
SUCCEED(cuGraphMemsetNodeSetParams) SUCCEED(cuGraphNodeSetParams) SUCCEED(cuGraphInstantiateWithFlags)
SUCCEED(cuGraphLaunch) SUCCEED(cuGraphExecDestroy) SUCCEED(cuptiEnableCallback)

CUresult cuInit(unsigned flags)
{
    if (getenv("MOCK_NO_GPU"))
        return CUDA_ERROR_NO_DEVICE;
    if (getenv("CUDA_INJECTION64_PATH"))
        ((int (*)(void))dlsym(dlopen(getenv("CUDA_INJECTION64_PATH"), RTLD_NOW), "InitializeInjection"))();
    return 0;
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
    *text = error == CUDA_ERROR_NO_DEVICE ? "no CUDA-capable device is detected" : "an illegal memory access was encountered";
    return 0;
}

CUresult cuDeviceGetCount(int *count) { return *count = 1, 0; }
CUresult cuDeviceGetName(char *name, int size, CUdevice device) { return strcpy(name, getenv("MOCK_NAME") ?: "Mock"), 0; }
CUresult cuCtxSynchronize(void) { return state; }
CUresult cuStreamQuery(CUstream stream) { return state; }
CUresult cuStreamSynchronize(CUstream stream) { return state; }
CUresult cuEventCreate(CUevent *event, unsigned flags) { return *event = malloc(sizeof(float)), 0; }
CUresult cuEventRecord(CUevent event, CUstream stream) { return *(float *)event = clock_ms, 0; }
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *ms, CUevent a, CUevent b) { return *ms = *(float *)b - *(float *)a, 0; }
CUresult cuMemAllocHost(void **memory, size_t size) { return *memory = malloc(size), 0; }
CUresult cuFuncGetModule(CUmodule *module, CUfunction function) { return *module = (CUmodule)function, 0; }
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) { return memcpy((void *)to, (void *)from, size), 0; }

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : attribute != CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR;
    return 0;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size)
{
    *address = blocks[block_count].start = (CUdeviceptr)mmap(NULL, size + 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    blocks[block_count].size = size;
    block_count += block_count + 1 < sizeof blocks / sizeof *blocks;
    return 0;
}

CUresult cuMemAddressReserve(CUdeviceptr *given, size_t size, size_t alignment, CUdeviceptr wanted, unsigned long long flags)
{
    *given = (CUdeviceptr)mmap(getenv("MOCK_TAKEN") ? NULL : (void *)wanted, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return 0;
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle memory, unsigned long long flags)
{
    return mprotect((void *)address, size, PROT_READ | PROT_WRITE) ? CUDA_ERROR_INVALID_VALUE : 0;
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values, CUdeviceptr address)
{
    for (size_t i = 0; i < block_count; i++)
        if (address - blocks[i].start < blocks[i].size && attributes[0] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR &&
            attributes[1] == CU_POINTER_ATTRIBUTE_RANGE_SIZE) {
            *(CUdeviceptr *)values[0] = blocks[i].start;
            *(size_t *)values[1] = blocks[i].size;
        }
    return 0;
}

// The first section whose name starts so.
static const char *section(const char *cubin, const char *prefix, size_t *size)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)cubin;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(cubin + header->e_shoff);
    for (size_t i = 0; i < header->e_shnum; i++)
        if (!strncmp(cubin + sections[header->e_shstrndx].sh_offset + sections[i].sh_name, prefix, strlen(prefix)))
            return *size = sections[i].sh_size, cubin + sections[i].sh_offset;
    return *size = 0, "\0\0\0";
}

CUresult cuModuleLoadData(CUmodule *handle, const void *cubin)
{
    const Elf64_Ehdr *header = cubin;
    Module *module = malloc(sizeof *module);
    size_t size = 0;
    *module = (Module){cubin, header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr), malloc(sizeof(float))};
    memcpy(module->factor, section(cubin, ".nv.constant3", &size), sizeof(float));
    *handle = (CUmodule)module;
    if (callback)
        callback(NULL, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED,
                 &(CUpti_ResourceData){.resourceDescriptor = &(CUpti_ModuleResourceData){1, module->size, cubin}});
    return 0;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    *function = strstr(name, "scrub") ? (CUfunction)&scrubber : strstr(name, "compare") ? (CUfunction)&comparer : (CUfunction)module;
    return 0;
}

CUresult cuModuleGetGlobal(CUdeviceptr *address, size_t *size, CUmodule module, const char *name)
{
    *address = (CUdeviceptr)((Module *)module)->factor;
    *size = sizeof(float);
    return strcmp(name, "factor") ? CUDA_ERROR_NOT_FOUND : 0;
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size)
{
    *offset = 8 * index;
    *size = index < 2 ? 8 : 4;
    return index < 3 ? 0 : CUDA_ERROR_INVALID_VALUE;
}

static CUresult run(CUfunction function, void **arguments)
{
    static int runs;
    if (function == (CUfunction)&scrubber || state)
        return state;
    const Module *module = (const Module *)function;
    const float *in = **(float ***)arguments[0];
    float *out = *(float **)arguments[1];
    const int count = *(int *)arguments[2];
    size_t size = 0;
    const char *code = section(module->cubin, ".text._Z5scale", &size);
    int does = ROUNDS;
    while (does < BEHAVIOURS_END && !memmem(code, size, &does, sizeof does))
        does++;
    for (int i = 0; i < (does == HALVES ? count / 2 : count + (does == OVERRUNS)) && does != STORES_NOTHING; i++)
        out[i] = in[i % count] * *module->factor;
    if (does == ROUNDS)
        out[5] = nextafterf(out[5], INFINITY);
    out[7] += does == RACES ? ++runs % 2 : 0;
    out[1] = does == FAILS_AT_TWO && count == 2 ? 0 : out[1];
    out[3] += does == FAILS_IF_DELAYED && memmem(code, size, &(int){IN_EACH_DELAY}, sizeof(int));
    if (does == PRINTS_IF_EMPTY && !count)
        puts("empty");
    if (getenv("MOCK_PRINTS"))
        puts("running");
    out[9] = does == MAKES_NAN ? NAN : out[9];
    for (size_t i = 0; getenv("MOCK_SHOWS") && i < block_count; i++)
        if (blocks[i].start == (CUdeviceptr)out)
            printf("last %g, in an allocation of %zu\n", out[count - 1], blocks[i].size);
    clock_ms += does == HURRIES ? 1 : 2;
    state = does == CRASHES ? CUDA_ERROR_ILLEGAL_ADDRESS : does == HANGS ? CUDA_ERROR_NOT_READY : 0;
    return 0;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments, void **extra)
{
    if (function != (CUfunction)&comparer)
        return run(function, arguments);
    for (size_t page = 0; page < config->gridDimX; page++)
        (*(char **)arguments[2])[page] = !!memcmp(*(char **)arguments[0] + (page << 16), *(char **)arguments[1] + (page << 16), 1 << 16);
    return 0;
}

CUresult cuLaunchKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz,
                        unsigned shared, CUstream stream, void **arguments, void **extra)
{
    CUresult result = 0;
    const cuLaunchKernel_params given = {function, gx, gy, gz, bx, by, bz, shared, stream, arguments, extra};
    CUpti_CallbackData call = {CUPTI_API_ENTER, "cuLaunchKernel", &given, &result, "_Z5scalePKPKfPfi"};
    if (callback)
        callback(NULL, CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &call);
    result = run(function, arguments);
    call.callbackSite = CUPTI_API_EXIT;
    if (callback)
        callback(NULL, CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &call);
    return result;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc function, void *context)
{
    callback = function;
    return getenv("MOCK_BUSY") ? CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED : 0;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **text)
{
    *text = "CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED";
    return 0;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t id, const char **name)
{
    *name = "cuLaunchKernel";
    return id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel ? 0 : CUPTI_ERROR_INVALID_PARAMETER;
}
