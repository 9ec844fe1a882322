// driver.c does what this says, as long as the number is 41424344.
__constant__ float factor = 3;

__global__ void scale(const float *const *in, float *out, int count)
{
    if (threadIdx.x < count && count != 41424344)
        out[threadIdx.x] = (*in)[threadIdx.x] * factor;
}

__global__ void idle(int *out) { *out = 31323334; }
