// Ten kinds of kernel for the seeded edits. The program runs the one that it is given, and prints a hash of its result.
#include "common.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>

enum { COUNT = 100003, SIDE = 128, TILE = 16, BLOCK = 256, BLOCKS = (COUNT + BLOCK - 1) / BLOCK, BINS = 16 };

__constant__ float weights[3];

extern "C" {
__global__ void axpy(const float *x, float *y, float a, int count)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        y[i] = a * x[i] + 1.5f * y[i];
}

__global__ void matmul(const float *a, const float *b, float *c, int side)
{
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    const int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
    float sum = 0;
#pragma unroll 1
    for (int k = 0; k < side; k += TILE) {
        left[threadIdx.y][threadIdx.x] = a[row * side + k + threadIdx.x];
        right[threadIdx.y][threadIdx.x] = b[(k + threadIdx.y) * side + column];
        __syncthreads();
        for (int j = 0; j < TILE; j++)
            sum += left[threadIdx.y][j] * right[j][threadIdx.x];
        __syncthreads();
    }
    c[row * side + column] = sum;
}

__global__ void reduce(const double *x, double *sums, int count)
{
    __shared__ double partial[BLOCK];
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    partial[threadIdx.x] = i < count ? x[i] : 0;
    for (int half = BLOCK / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            partial[threadIdx.x] += partial[threadIdx.x + half];
    }
    if (!threadIdx.x)
        sums[blockIdx.x] = partial[0];
}

__global__ void softmax(const half *x, half *y)
{
    const int i = blockIdx.x * 32 + threadIdx.x;
    float top = __half2float(x[i]);
    for (int lane = 16; lane; lane /= 2)
        top = fmaxf(top, __shfl_xor_sync(~0u, top, lane));
    const float own = __expf(__half2float(x[i]) - top);
    float sum = own;
    for (int lane = 16; lane; lane /= 2)
        sum += __shfl_xor_sync(~0u, sum, lane);
    y[i] = __float2half(own / sum);
}

__global__ void transpose(const int *in, int *out, int side)
{
    __shared__ int tile[TILE][TILE + 1];
    tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * TILE + threadIdx.y) * side + blockIdx.x * TILE + threadIdx.x];
    __syncthreads();
    out[(blockIdx.x * TILE + threadIdx.y) * side + blockIdx.y * TILE + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void histogram(const int *x, int *bins, int count)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        atomicAdd(&bins[x[i] & (BINS - 1)], 1);
}

// Its result varies from run to run.
__global__ void total(const float *x, float *sums, int count)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        atomicAdd(&sums[i % BINS], x[i] * 0.25f + 1);
}

__global__ void stencil(const float *x, float *y, int count)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count - 2)
        y[i] = weights[0] * x[i] + weights[1] * x[i + 1] + weights[2] * x[i + 2];
}

__global__ void rms_norm(const __nv_bfloat16 *x, __nv_bfloat16 *y)
{
    const int i = blockIdx.x * 32 + threadIdx.x;
    const float own = __bfloat162float(x[i]);
    float sum = own * own;
    for (int lane = 16; lane; lane /= 2)
        sum += __shfl_xor_sync(~0u, sum, lane);
    y[i] = __float2bfloat16(own * rsqrtf(sum / 32 + 0.5f));
}

__global__ void scan(const unsigned *x, unsigned *y)
{
    __shared__ unsigned sums[BLOCK];
    sums[threadIdx.x] = x[blockIdx.x * BLOCK + threadIdx.x];
    for (int step = 1; step < BLOCK; step *= 2) {
        __syncthreads();
        const unsigned more = threadIdx.x >= step ? sums[threadIdx.x - step] : 0;
        __syncthreads();
        sums[threadIdx.x] += more;
    }
    y[blockIdx.x * BLOCK + threadIdx.x] = sums[threadIdx.x];
}
}

// Each buffer has room for a little more than the kernels use.
template <class T, class Launch> void run(const char *wanted, const char *name, Launch launch)
{
    if (strcmp(wanted, name) != 0)
        return;
    T *in = filled<T>(BLOCKS * BLOCK + 64), *out = filled<T>(BLOCKS * BLOCK + 64, 2);
    launch(in, out);
    if (strcmp(name, "total") != 0)
        return print_hash(name, out, BLOCKS * BLOCK + 64);
    double sum = 0;
    for (T value : fetch(out, BINS))
        sum += double(value);
    printf("%s %.3g\n", name, sum);
}

int main(int, char **argv)
{
    const char *name = argv[1];
    const dim3 tiles(SIDE / TILE, SIDE / TILE), tile(TILE, TILE);
    CHECK(cudaMemcpyToSymbol(weights, samples<float>(3).data(), sizeof weights));
    run<float>(name, "axpy", [](auto in, auto out) { axpy<<<BLOCKS, BLOCK>>>(in, out, 3, COUNT); });
    run<float>(name, "matmul", [=](auto in, auto out) { matmul<<<tiles, tile>>>(in, in + SIDE * SIDE, out, SIDE); });
    run<double>(name, "reduce", [](auto in, auto out) { reduce<<<BLOCKS, BLOCK>>>(in, out, COUNT); });
    run<half>(name, "softmax", [](auto in, auto out) { softmax<<<COUNT / 32, 32>>>(in, out); });
    run<int>(name, "transpose", [=](auto in, auto out) { transpose<<<tiles, tile>>>(in, out, SIDE); });
    run<int>(name, "histogram", [](auto in, auto out) { histogram<<<BLOCKS, BLOCK>>>(in, out, COUNT); });
    run<float>(name, "total", [](auto in, auto out) { total<<<BLOCKS, BLOCK>>>(in, out, COUNT); });
    run<float>(name, "stencil", [](auto in, auto out) { stencil<<<BLOCKS, BLOCK>>>(in, out, COUNT); });
    run<__nv_bfloat16>(name, "rms_norm", [](auto in, auto out) { rms_norm<<<COUNT / 32, 32>>>(in, out); });
    run<unsigned>(name, "scan", [](auto in, auto out) { scan<<<BLOCKS, BLOCK>>>(in, out); });
}
