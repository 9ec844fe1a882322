template <class T> __global__ void tag(T *out) { *out = 41424344; }

static int run_tag()
{
    int *out = 0, value = 0;
    cudaMalloc(&out, sizeof value);
    tag<<<1, 1>>>(out);
    cudaMemcpy(&value, out, sizeof value, cudaMemcpyDeviceToHost);
    return value;
}
