// The source of the stored pins: see the README.
#include <assert.h>
#include <stdio.h>

namespace {
__device__ int table[2] = {1001, 3};
}
__device__ __noinline__ int callee(int x) { return x * table[x & 1]; }
__device__ __noinline__ int dropped(int x) { return x + 2001; }

namespace {
__global__ void hidden(int *p)
{
    assert(*p);
    if (p[1])
        printf("%d\n", callee(*p) + table[p[1]]);
    p[2] = 3001;
}
}
template <class F> __global__ void each(F f) { f(threadIdx.x); }
extern "C" __global__ void caller(int *p) { *p = dropped(*p); }

void go(int *a, int *b)
{
    hidden<<<1, 1>>>(a);
    each<<<1, 1>>>([=] __device__(int i) { a[i] = 4001; });
    each<<<1, 1>>>([=] __device__(int i) { b[i] = 4001; });
}
