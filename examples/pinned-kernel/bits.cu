#include <cstdio>

// The pin under ptx/ replaces the shifts and masks with one brev instruction.
static __global__ void reverse_bits(unsigned x, unsigned *result)
{
    x = (x >> 1 & 0x55555555) | (x & 0x55555555) << 1;
    x = (x >> 2 & 0x33333333) | (x & 0x33333333) << 2;
    x = (x >> 4 & 0x0f0f0f0f) | (x & 0x0f0f0f0f) << 4;
    result[0] = __byte_perm(x, 0, 0x0123);
    result[1] = 0; // The pin stores 1 here, to show that it ran.
}

int main()
{
    unsigned *on_device = nullptr, result[2] = {};
    cudaMalloc(&on_device, sizeof result);
    reverse_bits<<<1, 1>>>(0x0000001e, on_device);
    const cudaError_t status = cudaMemcpy(result, on_device, sizeof result, cudaMemcpyDeviceToHost);
    if (status != cudaSuccess) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
        return 1;
    }
    std::printf("%08x, by the %s code\n", result[0], result[1] ? "pinned" : "compiler's");
}
