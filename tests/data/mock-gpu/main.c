// Usage: app CUBIN [BYTES OF THE OUTPUT]. It launches `scale` three times in one shape, and once in another.
// With COUNTS, launches of the first shape follow for each count below that.
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    static char cubin[1 << 20];
    int count = 100;
    CUmodule module;
    CUfunction scale;
    CUdeviceptr table, in, out, factor;
    if (!fread(cubin, 1, sizeof cubin, fopen(argv[1], "r")) || cuInit(0))
        return 1;
    cuModuleLoadData(&module, cubin);
    cuModuleGetFunction(&scale, module, "scale");
    cuMemAlloc(&table, sizeof in);
    cuMemAlloc(&in, count * sizeof(float));
    cuMemAlloc(&out, argc > 2 ? strtoull(argv[2], NULL, 0) : count * sizeof(float));
    *(CUdeviceptr *)table = in;
    for (int i = 0; i < count; i++)
        ((float *)in)[i] = i + 1;
    if (getenv("FACTOR") && !cuModuleGetGlobal(&factor, &(size_t){0}, module, "factor"))
        *(float *)factor = atof(getenv("FACTOR"));
    for (int i = 0; i < 4; i++)
        cuLaunchKernel(scale, 1, 1, 1, i < 3 ? 128 : 256, 1, 1, 0, NULL, (void *[]){&table, &out, &count}, NULL);
    for (int n = 0; getenv("COUNTS") && n < atoi(getenv("COUNTS")); n++)
        cuLaunchKernel(scale, 1, 1, 1, 128, 1, 1, 0, NULL, (void *[]){&table, &out, &n}, NULL);
    printf("last %g\n", ((float *)out)[count - 1]);
    return cuCtxSynchronize() != 0;
}
