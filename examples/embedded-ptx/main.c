#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

extern const char answer_ptx[];

static void check(CUresult status)
{
    const char *text = "unknown error";
    if (status == CUDA_SUCCESS)
        return;
    cuGetErrorString(status, &text);
    fprintf(stderr, "%s\n", text);
    exit(1);
}

int main(void)
{
    CUdevice device = 0;
    CUcontext context = NULL;
    check(cuInit(0));
    check(cuDeviceGet(&device, 0));
    check(cuDevicePrimaryCtxRetain(&context, device));
    check(cuCtxSetCurrent(context));

    CUmodule module = NULL;
    CUfunction kernel = NULL;
    check(cuModuleLoadData(&module, answer_ptx));
    check(cuModuleGetFunction(&kernel, module, "answer"));

    int result = 0;
    CUdeviceptr on_device = 0;
    void *arguments[] = {&on_device};
    check(cuMemAlloc(&on_device, sizeof result));
    check(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL));
    check(cuMemcpyDtoH(&result, on_device, sizeof result));
    printf("answer %d\n", result);
    return 0;
}
