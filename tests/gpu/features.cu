// One kernel for each way to reach memory or to be launched. Each multiplies by 3.25, which the tests edit. The program runs
// those that it is given, and prints a hash of each result.
#include "common.cuh"

#include <cooperative_groups.h>
#include <cuda.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <string>

// Its successor is not in every toolkit.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { COUNT = 4096, BLOCK = 256, BLOCKS = COUNT / BLOCK, TILE = 32 };
#define FACTOR 3.25f
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
#define IN_PLACE(name) __global__ void name(float *x) { x[INDEX] *= FACTOR; }

struct Node {
    Node *next;
    float *values;
};

struct Pair {
    int count;
    void *halves, *brains;
};

__constant__ float offset;
__device__ float results[COUNT];
__device__ float *indirect = results;
__managed__ float shared_with_host;
static __device__ __noinline__ float twice(float x) { return 2 * x; }
static __device__ __noinline__ float thrice(float x) { return 3 * x; }
__device__ float (*functions[])(float) = {twice, thrice};

extern "C" {
IN_PLACE(pooled)
IN_PLACE(managed)
IN_PLACE(pinned)
IN_PLACE(registered)
IN_PLACE(mapped)
IN_PLACE(captured)
IN_PLACE(updated)
IN_PLACE(nested)
IN_PLACE(per_thread)
IN_PLACE(crowded)
IN_PLACE(unlaunched)
IN_PLACE(allocating)

__global__ void step(float *x) { x[INDEX] += 1; }

__global__ void linked(Node *node)
{
    for (; node; node = node->next)
        node->values[INDEX] *= FACTOR;
}

__global__ void variables(const float *alias)
{
    indirect[INDEX] = (alias[INDEX] + offset + shared_with_host) * FACTOR;
}

__global__ void halves(const float *x, Pair pair)
{
    static_cast<half *>(pair.halves)[INDEX] = __float2half(x[INDEX] * FACTOR);
    static_cast<__nv_bfloat16 *>(pair.brains)[INDEX] = __float2bfloat16(x[INDEX] * FACTOR);
}

__global__ void dynamic_shared(float *x, int last)
{
    extern __shared__ float room[];
    room[last - threadIdx.x] = x[INDEX];
    __syncthreads();
    x[INDEX] = room[last - (threadIdx.x ^ 33)] * FACTOR;
}

__global__ void cooperative(float *x)
{
    const float other = x[COUNT - 1 - INDEX];
    cooperative_groups::this_grid().sync();
    x[INDEX] = other * FACTOR;
}

__global__ void clustered(float *x)
{
#if __CUDA_ARCH__ >= 900
    __shared__ float own[BLOCK];
    const auto cluster = cooperative_groups::this_cluster();
    own[threadIdx.x] = x[INDEX];
    cluster.sync();
    x[INDEX] = cluster.map_shared_rank(own, cluster.block_rank() ^ 3)[threadIdx.x] * FACTOR;
    cluster.sync();
#endif
}

__global__ void tensor_map(const __grid_constant__ CUtensorMap map, const float *x)
{
#if __CUDA_ARCH__ >= 900
    __shared__ alignas(128) half tile[BLOCK];
    tile[threadIdx.x] = __float2half(x[INDEX] * FACTOR);
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    if (!threadIdx.x)
        asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {0, %1}], [%2];"
                     "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::"l"(&map),
                     "r"(blockIdx.x * BLOCK / TILE), "r"(unsigned(__cvta_generic_to_shared(tile)))
                     : "memory");
#endif
}

__global__ void printing(const float *x) { printf("value %.2f\n", x[INDEX] * FACTOR); }

__global__ void appending(const float *x, float *list, int *count) { list[atomicAdd(count, 1)] = x[INDEX] * FACTOR; }

__global__ void textured(cudaTextureObject_t texture, float *x) { x[INDEX] = tex1Dfetch<float>(texture, INDEX) * FACTOR; }

__global__ void calling(float *x) { x[INDEX] = functions[INDEX % 2](x[INDEX]) * FACTOR; }

// It spins for `seconds`, and then writes `distance` elements away.
__global__ void faulty(float *x)
{
    unsigned long long start, now, seconds, distance;
    asm volatile("mov.u64 %0, %%globaltimer; mov.u64 %1, 0; /* seconds */" : "=l"(start), "=l"(seconds));
    asm volatile("mov.u64 %0, 0; /* distance */" : "=l"(distance));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < seconds * 1000000000);
    x[INDEX + distance] = FACTOR;
}
}

template <class Function> Function *driver(const char *name)
{
    void *function = nullptr;
    cudaDriverEntryPointQueryResult status;
    CHECK(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault, &status));
    return reinterpret_cast<Function *>(function);
}

#define DRIVER(name) driver<decltype(name)>(#name)

// A buffer across two pieces of a larger reservation, as PyTorch's expandable segments have them.
static float *across_mappings()
{
    const size_t piece = 2 << 20;
    CUdeviceptr base;
    CUmemAllocationProp kind = {};
    kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    const CUmemAccessDesc access = {kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CHECK(DRIVER(cuMemAddressReserve)(&base, 1000 * piece, 0, 0, 0));
    for (int i = 1; i < 3; i++) {
        CUmemGenericAllocationHandle handle;
        CHECK(DRIVER(cuMemCreate)(&handle, piece, &kind, 0));
        CHECK(DRIVER(cuMemMap)(base + i * piece, piece, 0, handle, 0));
    }
    CHECK(DRIVER(cuMemSetAccess)(base + piece, 2 * piece, &access, 1));
    return reinterpret_cast<float *>(base + 2 * piece) - COUNT / 2;
}

static cudaGraph_t graph_around(void (*kernel)(float *), float *x, bool allocates = false)
{
    cudaStream_t stream;
    cudaGraph_t graph;
    float *temporary;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    if (allocates)
        CHECK(cudaMallocAsync(&temporary, 4, stream));
    step<<<BLOCKS, BLOCK, 0, stream>>>(x);
    kernel<<<BLOCKS, BLOCK, 0, stream>>>(x);
    step<<<BLOCKS, BLOCK, 0, stream>>>(x);
    if (allocates)
        CHECK(cudaFreeAsync(temporary, stream));
    CHECK(cudaStreamEndCapture(stream, &graph));
    return graph;
}

static void launch_graph(const std::string &name, float *x)
{
    cudaGraphExec_t exec;
    cudaGraph_t graph = graph_around(name == "captured" ? captured : name == "nested" ? nested : name == "updated" ? updated : allocating,
                                     name == "updated" ? filled<float>(COUNT, 9) : x, name == "allocating");
    if (name == "nested") {
        cudaGraph_t child = graph;
        cudaGraphNode_t node;
        CHECK(cudaGraphCreate(&graph, 0));
        CHECK(cudaGraphAddChildGraphNode(&node, graph, nullptr, 0, child));
    }
    CHECK(cudaGraphInstantiate(&exec, graph));
    if (name == "updated") {
        cudaGraphNode_t nodes[3];
        size_t count = 3;
        cudaKernelNodeParams parameters;
        void *arguments[] = {&x};
        CHECK(cudaGraphGetNodes(graph, nodes, &count));
        CHECK(cudaGraphKernelNodeGetParams(nodes[1], &parameters));
        parameters.kernelParams = arguments;
        CHECK(cudaGraphExecKernelNodeSetParams(exec, nodes[1], &parameters));
    }
    CHECK(cudaGraphDestroy(graph));
    for (int i = 0; i < 4; i++)
        CHECK(cudaGraphLaunch(exec, 0));
}

static float *memory_for(const std::string &name)
{
    float *x = nullptr;
    if (name == "pooled") {
        CHECK(cudaMallocAsync(&x, COUNT * sizeof *x, 0));
    } else if (name == "managed") {
        CHECK(cudaMallocManaged(&x, COUNT * sizeof *x));
    } else if (name == "pinned") {
        CHECK(cudaMallocHost(&x, COUNT * sizeof *x));
    } else if (name == "registered") {
        x = new float[COUNT];
        CHECK(cudaHostRegister(x, COUNT * sizeof *x, cudaHostRegisterMapped));
    } else if (name == "mapped") {
        x = across_mappings();
    } else if (name == "crowded") {
        size_t free, total;
        CHECK(cudaMalloc(&x, size_t(1) << 30));
        CHECK(cudaMemGetInfo(&free, &total));
        void *ballast;
        CHECK(cudaMalloc(&ballast, free - (100 << 20)));
    } else {
        CHECK(cudaMalloc(&x, COUNT * sizeof *x));
    }
    return fill(x, COUNT);
}

static void run(const std::string &name)
{
    float *x = memory_for(name);
    const struct {
        const char *name;
        void (*kernel)(float *);
    } plain[] = {{"pooled", pooled}, {"managed", managed}, {"pinned", pinned}, {"registered", registered},
                 {"mapped", mapped}, {"crowded", crowded}, {"calling", calling}, {"faulty", faulty}};
    for (const auto &each : plain)
        if (name == each.name)
            each.kernel<<<BLOCKS, BLOCK>>>(x);
    if (name == "captured" || name == "updated" || name == "nested" || name == "allocating")
        launch_graph(name, x);
    if (name == "per_thread")
        per_thread<<<BLOCKS, BLOCK, 0, cudaStreamPerThread>>>(x);
    if (name == "printing")
        printing<<<1, 1>>>(x);
    if (name == "linked") {
        Node *nodes[2] = {reinterpret_cast<Node *>(filled<float>(4)), reinterpret_cast<Node *>(filled<float>(4))};
        const Node values[2] = {{nodes[1], filled<float>(COUNT)}, {nullptr, x}};
        for (int i = 0; i < 2; i++)
            CHECK(cudaMemcpy(nodes[i], &values[i], sizeof(Node), cudaMemcpyDefault));
        linked<<<BLOCKS, BLOCK>>>(nodes[0]);
    }
    if (name == "variables") {
        CHECK(cudaGetSymbolAddress(reinterpret_cast<void **>(&x), results));
        CHECK(cudaMemcpyToSymbol(offset, samples<float>(1).data(), sizeof(float)));
        shared_with_host = 100;
        variables<<<BLOCKS, BLOCK>>>(fill(x, COUNT));
    }
    if (name == "halves")
        halves<<<BLOCKS, BLOCK>>>(filled<float>(COUNT), Pair{COUNT, x, x + COUNT / 2});
    if (name == "dynamic_shared") {
        CHECK(cudaFuncSetAttribute(dynamic_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
        dynamic_shared<<<BLOCKS, BLOCK, 60000>>>(x, 60000 / 4 - 1);
    }
    if (name == "cooperative") {
        void *arguments[] = {&x};
        CHECK(cudaLaunchCooperativeKernel(reinterpret_cast<void *>(cooperative), BLOCKS, BLOCK, arguments));
    }
    if (name == "clustered") {
        cudaLaunchAttribute attribute = {cudaLaunchAttributeClusterDimension};
        attribute.val.clusterDim = {4, 1, 1};
        const cudaLaunchConfig_t config = {BLOCKS, BLOCK, 0, nullptr, &attribute, 1};
        CHECK(cudaLaunchKernelEx(&config, clustered, x));
    }
    if (name == "tensor_map") {
        CUtensorMap map;
        const cuuint64_t sizes[] = {TILE, COUNT / TILE}, strides[] = {TILE * sizeof(half)};
        const cuuint32_t box[] = {TILE, BLOCK / TILE}, steps[] = {1, 1};
        CHECK(DRIVER(cuTensorMapEncodeTiled)(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, x, sizes, strides, box, steps,
                                             CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
                                             CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
        tensor_map<<<BLOCKS, BLOCK>>>(map, filled<float>(COUNT));
    }
    if (name == "appending") {
        int *count = filled<int>(1);
        CHECK(cudaMemset(count, 0, sizeof *count));
        appending<<<COUNT / 32, 32>>>(x, filled<float>(COUNT, 2), count);
    }
    if (name == "textured") {
        cudaResourceDesc resource = {cudaResourceTypeLinear};
        resource.res.linear = {filled<float>(COUNT), cudaCreateChannelDesc<float>(), COUNT * sizeof(float)};
        cudaTextureDesc description = {};
        cudaTextureObject_t texture;
        CHECK(cudaCreateTextureObject(&texture, &resource, &description, nullptr));
        textured<<<BLOCKS, BLOCK>>>(texture, x);
    }
    print_hash(name.c_str(), x, COUNT);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        run(argv[i]);
}
