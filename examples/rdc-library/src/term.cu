#include "term.cuh"

__device__ int term(int n)
{
    return n * n + 1000;
}
