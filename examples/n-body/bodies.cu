// Bodies that start at rest in a cube, and fall towards each other. docs/tuning.md tunes `pull`.
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

constexpr int BODIES = 65536, BLOCK = 256, STEPS = 10;
constexpr float STEP = 0.01f, SOFTENING = 0.001f;

// A body's w is its mass.
__global__ void pull(const float4 *bodies, float3 *speeds)
{
    __shared__ float4 tile[BLOCK];
    const int own = blockIdx.x * BLOCK + threadIdx.x;
    const float4 here = bodies[own];
    float3 sum = {};
    for (int first = 0; first < BODIES; first += BLOCK) {
        tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
#pragma unroll 1
        for (const float4 there : tile) {
            const float x = there.x - here.x, y = there.y - here.y, z = there.z - here.z;
            const float nearness = 1.0f / sqrtf(x * x + y * y + z * z + SOFTENING);
            const float force = there.w * nearness * nearness * nearness;
            sum.x += x * force;
            sum.y += y * force;
            sum.z += z * force;
        }
        __syncthreads();
    }
    speeds[own].x += sum.x * STEP;
    speeds[own].y += sum.y * STEP;
    speeds[own].z += sum.z * STEP;
}

__global__ void drift(float4 *bodies, const float3 *speeds)
{
    const int own = blockIdx.x * BLOCK + threadIdx.x;
    bodies[own].x += speeds[own].x * STEP;
    bodies[own].y += speeds[own].y * STEP;
    bodies[own].z += speeds[own].z * STEP;
}

int main()
{
    std::minstd_rand random;
    const auto place = [&] { return float(random() % 2001) / 1000 - 1; };
    std::vector<float4> start(BODIES);
    for (float4 &body : start)
        body = {place(), place(), place(), 1.0f / BODIES};

    float4 *bodies = nullptr;
    float3 *speeds = nullptr;
    cudaMalloc(&bodies, BODIES * sizeof *bodies);
    cudaMalloc(&speeds, BODIES * sizeof *speeds);
    cudaMemcpy(bodies, start.data(), BODIES * sizeof *bodies, cudaMemcpyHostToDevice);
    cudaMemset(speeds, 0, BODIES * sizeof *speeds);
    for (int step = 0; step < STEPS; step++) {
        pull<<<BODIES / BLOCK, BLOCK>>>(bodies, speeds);
        drift<<<BODIES / BLOCK, BLOCK>>>(bodies, speeds);
    }
    std::vector<float3> end(BODIES);
    const cudaError_t error = cudaMemcpy(end.data(), speeds, BODIES * sizeof *speeds, cudaMemcpyDeviceToHost);
    if (error != cudaSuccess) {
        fprintf(stderr, "%s\n", cudaGetErrorString(error));
        return 1;
    }
    double total = 0;
    for (const float3 speed : end)
        total += std::sqrt(speed.x * speed.x + speed.y * speed.y + speed.z * speed.z);
    printf("mean speed %.5f\n", total / BODIES);
}
