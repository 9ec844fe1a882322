// Launches that are hard to time. The argument chooses the kind.
#include <initializer_list>
#include <string.h>
#include <unistd.h>

#ifndef STREAMS
#define STREAMS 2
#endif

constexpr unsigned MILLISECOND = 1000000;

__device__ unsigned long long now()
{
    unsigned long long nanoseconds;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return nanoseconds;
}

extern "C" __global__ void wait_for(unsigned nanoseconds)
{
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
    for (const unsigned long long start = now(); now() - start < nanoseconds;) {
    }
}

extern "C" __global__ void follow()
{
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
}

#ifdef __CUDACC_RDC__
extern "C" __global__ void parent() { wait_for<<<1, 1>>>(MILLISECOND); }
#endif

static void on_streams()
{
    cudaStream_t streams[STREAMS];
    for (cudaStream_t &stream : streams)
        cudaStreamCreate(&stream);
    for (int i = 0; i < 8; i++)
        wait_for<<<1, 1, 0, streams[i % STREAMS]>>>(MILLISECOND);
}

static void in_branches_of_a_graph()
{
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaGraphCreate(&graph, 0);
    for (unsigned nanoseconds : {MILLISECOND, 2 * MILLISECOND}) {
        void *arguments[] = {&nanoseconds};
        const cudaKernelNodeParams kernel = {(void *)wait_for, 1, 1, 0, arguments};
        cudaGraphNode_t node;
        cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel);
    }
    cudaGraphInstantiateWithFlags(&ready, graph, 0);
    cudaGraphLaunch(ready, 0);
}

static void dependent()
{
    cudaLaunchAttribute attribute = {cudaLaunchAttributeProgrammaticStreamSerialization};
    attribute.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config = {1, 1, 0, cudaStreamPerThread, &attribute, 1};
    for (int i = 0; i < 5; i++) {
        wait_for<<<1, 1, 0, config.stream>>>(MILLISECOND);
        cudaLaunchKernelEx(&config, follow);
    }
}

int main(int, char **words)
{
    const auto is = [=](const char *kind) { return strcmp(words[1], kind) == 0; };
    if (is("streams"))
        on_streams();
    if (is("branches"))
        in_branches_of_a_graph();
    if (is("dependent"))
        dependent();
#ifdef __CUDACC_RDC__
    for (int i = 0; is("child") && i < 5; i++)
        parent<<<1, 1>>>();
#endif
    if (!is("exit"))
        return cudaDeviceSynchronize();
    for (int i = 0; i < 20; i++)
        wait_for<<<1, 1>>>(1000);
    _exit(cudaDeviceSynchronize());
}
