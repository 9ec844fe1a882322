#include "inspect/replay/own_kernels.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/template.h"
#include "edits/guard/assemble.h"
#include "inspect/replay/compare.h"
#include "inspect/replay/gpu.h"

enum { THREADS = 1024, BLOCKS_FOR_EACH_SM = 4, TURNS = 4 };
_Static_assert(PAGE_BYTES == THREADS * COMPARE_ALIGNMENT * TURNS, "cuninja_compare covers a page");

bool own_kernels_build(const char *ptxas, unsigned arch, const char *folder, const char **cubin)
{
    *cubin = str_format("%s/kernels-%s.sm_%u", folder, hash_name(template_replay_kernels), arch);
    if (file_exists(*cubin))
        return true;
    const Assembled assembled =
        assemble_text(LIST(ptxas, str_format("-arch=sm_%u", arch)), template_replay_kernels);
    if (!assembled.cubin.size)
        return fail("%s makes no code for this GPU, sm_%u:\n%s", ptxas, arch, str_trim(assembled.messages));
    return file_replace(*cubin, assembled.cubin);
}

bool own_kernels_open(OwnKernels *kernels, CuModule module, int device)
{
    const char *action = "load cuninja's own kernels";
    int shared = 0;
    int multiprocessors = 0;
    cuda.cuDeviceGetAttribute(&shared, CU_DEVICE_MOST_SHARED, device);
    cuda.cuDeviceGetAttribute(&multiprocessors, CU_DEVICE_MULTIPROCESSORS, device);
    kernels->scrub_config = (CuLaunchConfig){
        {(uint32_t)multiprocessors * BLOCKS_FOR_EACH_SM, 1, 1}, {THREADS, 1, 1}, .shared = (uint32_t)shared};
    return gpu_check(action, cuda.cuModuleGetFunction(&kernels->scrub, module, "cuninja_scrub")) &&
           gpu_check(action, cuda.cuModuleGetFunction(&kernels->compare, module, "cuninja_compare")) &&
           gpu_check(action, cuda.cuFuncSetAttribute(kernels->scrub, CU_FUNCTION_DYNAMIC_SHARED, shared));
}

bool own_kernels_scrub(const OwnKernels *kernels)
{
    return gpu_check("clear shared memory",
                     cuda.cuLaunchKernelEx(&kernels->scrub_config, kernels->scrub, NULL, NULL));
}

bool own_kernels_compare(const OwnKernels *kernels, CuAddress a, CuAddress b, size_t pages, CuAddress flags)
{
    const CuLaunchConfig config = {{(uint32_t)pages, 1, 1}, {THREADS, 1, 1}, .shared = 0};
    return gpu_check("compare memory", cuda.cuMemsetD8Async(flags, 0, pages, NULL)) &&
           gpu_check("compare memory",
                     cuda.cuLaunchKernelEx(&config, kernels->compare, (void *[]){&a, &b, &flags}, NULL));
}
