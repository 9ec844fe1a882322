#include "series.h"
#include "term.cuh"

static __device__ int total;

// Calls into term.cu, which is what needs "rdc".
static __global__ void add_terms()
{
    atomicAdd(&total, term(threadIdx.x));
}

int sum_of_terms(int count)
{
    int sum = 0;
    cudaMemcpyToSymbol(total, &sum, sizeof sum);
    add_terms<<<1, count>>>();
    return cudaMemcpyFromSymbol(&sum, total, sizeof sum) == cudaSuccess ? sum : -1;
}
