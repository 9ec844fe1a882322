// Spills under -maxrregcount=24.
__global__ void hungry(float *p)
{
    __shared__ float tile[33];
    float a[64];
    tile[threadIdx.x] = p[threadIdx.x];
    for (int i = 0; i < 64; i++)
        a[i] = p[i * 7];
    __syncthreads();
    for (int i = 0; i < 64; i++)
        p[i] = a[63 - i] * a[i] + tile[3];
}

__global__ void modest(float *p)
{
    *p = 1;
}
