#include <stdio.h>

extern "C" __device__ int value();

__global__ void show() { printf("got %d\n", value()); }

int main()
{
    show<<<1, 1>>>();
    return cudaDeviceSynchronize();
}
