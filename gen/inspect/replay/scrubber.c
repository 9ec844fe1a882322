#include "inspect/replay/scrubber.h"

#include "base/file.h"
#include "edits/guard/assemble.h"
#include "inspect/replay/gpu.h"

enum { THREADS = 1024, BLOCKS_FOR_EACH_SM = 4 };

// The value is an ordinary number in every floating-point type.
static const char ptx[] = ".version 7.0\n"
                          ".target sm_52\n"
                          ".address_size 64\n"
                          ".extern .shared .align 4 .b8 all[];\n"
                          ".visible .entry cuninja_scrub()\n"
                          "{\n"
                          "    .reg .b32 %at, %end, %start;\n"
                          "    .reg .pred %more;\n"
                          "    mov.u32 %start, all;\n"
                          "    mov.u32 %end, %dynamic_smem_size;\n"
                          "    add.u32 %end, %end, %start;\n"
                          "    mov.u32 %at, %tid.x;\n"
                          "    mad.lo.u32 %at, %at, 4, %start;\n"
                          "again:\n"
                          "    st.volatile.shared.u32 [%at], 0x42004200;\n"
                          "    add.u32 %at, %at, 4096;\n"
                          "    setp.lt.u32 %more, %at, %end;\n"
                          "    @%more bra again;\n"
                          "    ret;\n"
                          "}\n";

bool scrubber_build(const char *ptxas, unsigned arch, const char *path)
{
    if (file_exists(path))
        return true;
    const Assembled assembled = assemble_text(LIST(ptxas, str_format("-arch=sm_%u", arch)), ptx);
    if (!assembled.cubin.size)
        return fail("%s makes no code for this GPU, sm_%u:\n%s", ptxas, arch, str_trim(assembled.messages));
    return file_replace(path, assembled.cubin);
}

bool scrubber_open(Scrubber *scrubber, CuModule module, int device)
{
    int shared = 0;
    int multiprocessors = 0;
    cuda.cuDeviceGetAttribute(&shared, CU_DEVICE_MOST_SHARED, device);
    cuda.cuDeviceGetAttribute(&multiprocessors, CU_DEVICE_MULTIPROCESSORS, device);
    scrubber->config = (CuLaunchConfig){
        {(uint32_t)multiprocessors * BLOCKS_FOR_EACH_SM, 1, 1}, {THREADS, 1, 1}, .shared = (uint32_t)shared};
    return gpu_check("clear shared memory",
                     cuda.cuModuleGetFunction(&scrubber->function, module, "cuninja_scrub")) &&
           gpu_check("clear shared memory",
                     cuda.cuFuncSetAttribute(scrubber->function, CU_FUNCTION_DYNAMIC_SHARED, shared));
}

bool scrubber_launch(const Scrubber *scrubber)
{
    return gpu_check("clear shared memory",
                     cuda.cuLaunchKernelEx(&scrubber->config, scrubber->function, NULL, NULL));
}
