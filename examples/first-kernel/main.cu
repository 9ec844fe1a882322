#include <cstdio>

__global__ void combine(int a, int b, int *result)
{
    *result = a + b;
}

int main()
{
    int *on_device = nullptr, result = 0;
    cudaMalloc(&on_device, sizeof result);
    combine<<<1, 1>>>(6, 7, on_device);
    const cudaError_t status = cudaMemcpy(&result, on_device, sizeof result, cudaMemcpyDeviceToHost);
    if (status != cudaSuccess) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
        return 1;
    }
    std::printf("6 and 7 make %d\n", result);
}
