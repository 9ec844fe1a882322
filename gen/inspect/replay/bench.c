#include "inspect/replay/bench.h"

#include "base/arena.h"
#include "base/diag.h"
#include "base/file.h"

#include <math.h>
#include <time.h>
#include <unistd.h>

// Unless the user sets a limit, yours hangs once it has taken so many times longer than the other side.
static const double HANG_FACTOR = 200;
static const double SHORTEST_HANG = 3;

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / NANOSECONDS;
}

static const char *title_of(const Bench *bench, CodeVersion version)
{
    return version == VERSION_YOURS ? "your code" : bench->job->other;
}

static bool load_module(const char *path, const char *title, CuModule *module)
{
    Bytes cubin;
    return file_load(path, &cubin) &&
           gpu_check(str_concat("load ", title), cuda.cuModuleLoadData(module, cubin.data));
}

static bool load_function(Bench *bench, CodeVersion version)
{
    const CaptureLaunch *launch = &bench->capture->launch;
    const char *title = title_of(bench, version);
    CuFunction *function = &bench->functions[version];
    if (!load_module(bench->launch->cubins[version], title, &bench->modules[version]) ||
        !gpu_check(str_concat("load ", title),
                   cuda.cuModuleGetFunction(function, bench->modules[version], bench->capture->symbol)))
        return false;
    // If the driver refuses one that matters, so it does the launch.
    if (launch->shape.shared)
        cuda.cuFuncSetAttribute(*function, CU_FUNCTION_DYNAMIC_SHARED, (int)launch->shape.shared);
    if (launch->carveout >= 0)
        cuda.cuFuncSetAttribute(*function, CU_FUNCTION_CARVEOUT, launch->carveout);
    if (launch->has_large_clusters)
        cuda.cuFuncSetAttribute(*function, CU_FUNCTION_LARGE_CLUSTERS, true);
    return true;
}

static void set_arguments(Bench *bench, CodeVersion version)
{
    const Capture *capture = bench->capture;
    bench->arguments[version] = arena_alloc((capture->parameters.count + 1) * sizeof(void *));
    for (size_t i = 0; i < capture->parameters.count; i++) {
        const Bytes saved = capture->parameters.items[i];
        char *bytes = str_copy(saved.data, saved.size);
        memory_relocate(&bench->memory, version, bytes, saved.size);
        bench->arguments[version][i] = bytes;
    }
}

bool bench_open(Bench *bench)
{
    const bool is_once = bench->job->mode == REPLAY_ONCE;
    const CodeVersion first = is_once ? VERSION_YOURS : VERSION_OTHER;
    size_t stack_size = 0;
    bench->fault = OUTCOME_UNCHECKED;
    if (!gpu_choose(bench->capture, &bench->device))
        return false;
    if (!cuda.cuCtxGetLimit(&stack_size, CU_LIMIT_STACK) && stack_size < bench->capture->launch.stack_size)
        cuda.cuCtxSetLimit(CU_LIMIT_STACK, bench->capture->launch.stack_size);
    for (CodeVersion version = first; version < VERSION_COUNT; version++)
        if (!load_function(bench, version))
            return false;
    if (!memory_open(&bench->memory, bench->capture, bench->launch, bench->modules, bench->device))
        return false;
    for (CodeVersion version = first; version < VERSION_COUNT; version++)
        set_arguments(bench, version);
    return is_once || (load_module(bench->job->own_kernels, "a kernel of cuninja's", &bench->own_module) &&
                       own_kernels_open(&bench->own, bench->own_module, bench->device));
}

void bench_close(Bench *bench)
{
    if (bench->is_broken)
        return;
    memory_close(&bench->memory);
    const CuModule modules[] = {bench->modules[VERSION_OTHER], bench->modules[VERSION_YOURS],
                                bench->own_module};
    for (size_t i = 0; i < COUNT(modules); i++)
        if (modules[i])
            cuda.cuModuleUnload(modules[i]);
}

bool bench_launch(Bench *bench, CodeVersion version)
{
    const LaunchShape *shape = &bench->capture->launch.shape;
    CuLaunchAttribute attributes[2];
    CuLaunchConfig config = {{shape->grid[0], shape->grid[1], shape->grid[2]},
                             {shape->block[0], shape->block[1], shape->block[2]},
                             shape->shared,
                             .attributes = attributes};
    if (shape->cluster[0])
        attributes[config.attribute_count++] = (CuLaunchAttribute){
            CU_LAUNCH_CLUSTER, {{shape->cluster[0], shape->cluster[1], shape->cluster[2]}}};
    if (shape->is_cooperative)
        attributes[config.attribute_count++] = (CuLaunchAttribute){CU_LAUNCH_COOPERATIVE, {{1}}};
    const CuResult result =
        cuda.cuLaunchKernelEx(&config, bench->functions[version], bench->arguments[version], NULL);
    if (result && version == VERSION_YOURS)
        bench->fault = OUTCOME_CRASH;
    return gpu_check(str_concat("launch ", title_of(bench, version)), result);
}

static double time_limit(const Bench *bench, CodeVersion version)
{
    const double timeout = (double)bench->job->timeout;
    if (bench->job->mode == REPLAY_ONCE)
        return INFINITY;
    if (version == VERSION_OTHER || bench->job->is_timeout_set)
        return timeout;
    return fmin(timeout, fmax(SHORTEST_HANG, HANG_FACTOR * bench->other_seconds));
}

bool bench_wait(Bench *bench, CodeVersion version)
{
    const double start = seconds_now();
    const double limit = time_limit(bench, version);
    double waited = 0;
    CuResult result = 0;
    while ((result = cuda.cuStreamQuery(NULL)) == CU_NOT_READY && (waited = seconds_now() - start) < limit)
        if (waited > 0.02)
            usleep(200);
    // This also prints what the kernel has.
    if (!result)
        result = cuda.cuCtxSynchronize();
    if (version == VERSION_OTHER)
        bench->other_seconds = fmax(bench->other_seconds, waited);
    if (!result)
        return true;
    bench->is_broken = true;
    const char *title = title_of(bench, version);
    if (version == VERSION_YOURS)
        bench->fault = result == CU_NOT_READY ? OUTCOME_HANG : OUTCOME_CRASH;
    if (result == CU_NOT_READY)
        return fail("%s has not finished after %.0f s; --timeout gives it longer", title, limit);
    if (version == VERSION_YOURS)
        return fail("%s crashes: %s", title, driver_error(&cuda, result));
    return fail("%s crashes on the saved launch: %s. It may use memory that no pointer of CUDA's leads to",
                title, driver_error(&cuda, result));
}
