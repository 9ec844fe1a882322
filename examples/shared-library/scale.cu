#include "scale.h"

static __global__ void multiply(float *values, int count, float factor)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        values[i] *= factor;
}

const char *scale(float *values, int count, float factor)
{
    const size_t size = count * sizeof *values;
    float *on_device = nullptr;
    cudaMalloc(&on_device, size);
    cudaMemcpy(on_device, values, size, cudaMemcpyHostToDevice);
    multiply<<<(count + 255) / 256, 256>>>(on_device, count, factor);
    cudaMemcpy(values, on_device, size, cudaMemcpyDeviceToHost);
    cudaFree(on_device);
    const cudaError_t status = cudaGetLastError();
    return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}
