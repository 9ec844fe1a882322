// The way in: CUPTI calls these before and after the driver's functions.
#include "inspect/verify/preload/injection.h"

#include <fnmatch.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DRIVER_DOMAIN = 1, RESOURCE_DOMAIN = 3, MODULE_LOADED = 6, CALLBACK_IDS = 2048 };

// CUpti_CallbackData.
typedef struct {
    int has_returned;
    const char *function;
    void *arguments;
    const CuResult *result;
    const char *symbol;
} DriverCall;

// CUpti_ResourceData, for a module.
typedef struct {
    CuContext context;
    CuStream stream;
    const struct {
        uint32_t id;
        size_t size;
        const char *cubin;
    } * module;
} Resource;

typedef void Callback(void *unused, int domain, uint32_t id, const void *data);
typedef void Handler(const DriverCall *call, bool is_per_thread);

Driver driver;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pid_t owner;

static CuStream stream_meant(CuStream stream, bool is_per_thread)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's own constant
    return !stream && is_per_thread ? (CuStream)CU_STREAM_PER_THREAD_HANDLE : stream;
}

// A launch that goes into a graph does not run now.
static bool runs_now(CuStream stream)
{
    int status = 0;
    return !driver.cuStreamIsCapturing(stream, &status) && !status;
}

static void on_launch(const DriverCall *call, SeenLaunch launch, const CuLaunchConfig *config,
                      bool is_per_thread)
{
    CuStream stream = stream_meant(config->stream, is_per_thread);
    launch.kernel = plan_find(call->symbol);
    if (!launch.kernel || !runs_now(stream))
        return;
    if (call->has_returned) {
        if (!plan.only)
            wait_after(launch.kernel, stream);
        return;
    }
    memcpy(launch.shape.grid, config->grid, sizeof config->grid);
    memcpy(launch.shape.block, config->block, sizeof config->block);
    launch.shape.shared = config->shared;
    if (plan_claim(&launch))
        launch_save(&launch, stream);
    else if (!plan.only)
        (void)wait_before(launch.kernel, stream);
}

// The arguments of cuLaunchKernel. Those of cuLaunchCooperativeKernel end before `extra`.
typedef struct {
    CuFunction function;
    uint32_t grid[3], block[3], shared;
    CuStream stream;
    void **parameters, **extra;
} PlainLaunch;

static void on_plain_launch(const DriverCall *call, bool is_per_thread)
{
    const PlainLaunch *plain = call->arguments;
    SeenLaunch launch = {.function = plain->function, .parameters = plain->parameters};
    CuLaunchConfig config = {.shared = plain->shared, .stream = plain->stream};
    memcpy(config.grid, plain->grid, sizeof config.grid);
    memcpy(config.block, plain->block, sizeof config.block);
    launch.shape.is_cooperative = strstr(call->function, "Cooperative") != NULL;
    if (!launch.shape.is_cooperative)
        launch.extra = plain->extra;
    on_launch(call, launch, &config, is_per_thread);
}

static void on_extended_launch(const DriverCall *call, bool is_per_thread)
{
    const struct {
        const CuLaunchConfig *config;
        CuFunction function;
        void **parameters, **extra;
    } *given = call->arguments;
    SeenLaunch launch = {.function = given->function, .parameters = given->parameters, .extra = given->extra};
    if (!given->config)
        return;
    for (unsigned i = 0; i < given->config->attribute_count; i++) {
        const CuLaunchAttribute *attribute = &given->config->attributes[i];
        if (attribute->id == CU_LAUNCH_CLUSTER)
            memcpy(launch.shape.cluster, attribute->value.numbers, sizeof launch.shape.cluster);
        if (attribute->id == CU_LAUNCH_COOPERATIVE)
            launch.shape.is_cooperative = attribute->value.numbers[0] != 0;
    }
    on_launch(call, launch, given->config, is_per_thread);
}

static void on_graph_launch(const DriverCall *call, bool is_per_thread)
{
    struct {
        CuGraphExec exec;
        CuStream stream;
    } *given = call->arguments;
    CuStream stream = stream_meant(given->stream, is_per_thread);
    if (!call->has_returned && runs_now(stream))
        given->exec = graph_launch(given->exec, stream);
}

static void on_instantiate(const DriverCall *call, bool is_per_thread __attribute__((unused)))
{
    const struct {
        CuGraphExec *exec;
        CuGraph graph;
    } *given = call->arguments;
    graph_remember(*given->exec, given->graph);
}

static void on_update(const DriverCall *call, bool is_per_thread __attribute__((unused)))
{
    const struct {
        CuGraphExec exec;
        CuGraph graph;
    } *given = call->arguments;
    graph_remember(given->exec, given->graph);
}

static void on_destroy(const DriverCall *call, bool is_per_thread __attribute__((unused)))
{
    graph_forget(*(CuGraphExec *)call->arguments);
}

static void on_node_change(const DriverCall *call, bool is_per_thread __attribute__((unused)))
{
    const struct {
        CuGraphExec exec;
        CuGraphNode node;
        const void *parameters;
    } *given = call->arguments;
    const struct {
        const char *function;
        NodeSetter *set;
    } setters[] = {{"cuGraphExecKernelNodeSetParams_v2", driver.cuGraphKernelNodeSetParams},
                   {"cuGraphExecMemcpyNodeSetParams", driver.cuGraphMemcpyNodeSetParams},
                   {"cuGraphExecMemsetNodeSetParams", driver.cuGraphMemsetNodeSetParams},
                   {"cuGraphExecNodeSetParams", driver.cuGraphNodeSetParams}};
    for (size_t i = 0; i < sizeof setters / sizeof *setters; i++)
        if (strcmp(call->function, setters[i].function) == 0) {
            graph_change(given->exec, given->node, setters[i].set, given->parameters);
            return;
        }
    graph_change(given->exec, given->node, NULL, NULL);
}

static void on_tensor_map(const DriverCall *call, bool is_per_thread __attribute__((unused)))
{
    const struct {
        void *map;
        int type;
        uint32_t rank;
        CuAddress address;
    } *given = call->arguments;
    tensor_map_note(given->address, given->type);
}

typedef struct {
    const char *pattern;
    Handler *handle;
    bool is_before_too; // all are called after a call that has succeeded
} Hook;

static const Hook hooks[] = {
    {"cuLaunchKernel?(_ptsz)", on_plain_launch, true},
    {"cuLaunchCooperativeKernel?(_ptsz)", on_plain_launch, true},
    {"cuLaunchKernelEx?(_ptsz)", on_extended_launch, true},
    {"cuGraphLaunch?(_ptsz)", on_graph_launch, true},
    {"cuGraphInstantiate*", on_instantiate, false},
    {"cuGraphExecUpdate*", on_update, false},
    {"cuGraphExecDestroy", on_destroy, false},
    {"@(cuGraphExec*NodeSet*|cuGraphNodeSetEnabled)", on_node_change, false},
    {"cuTensorMapEncode*", on_tensor_map, false},
};

static struct {
    const Hook *hook;
    bool is_per_thread;
} by_id[CALLBACK_IDS];

static void on_call(uint32_t id, const DriverCall *call)
{
    static _Thread_local bool is_inside;
    const Hook *hook = id < CALLBACK_IDS ? by_id[id].hook : NULL;
    if (!hook || is_inside || (call->has_returned ? *call->result != 0 : !hook->is_before_too))
        return;
    // Other kernels pass at once, also while a launch is waited for.
    if (hook->is_before_too && hook->handle != on_graph_launch && !plan_find(call->symbol))
        return;
    // Else a wait would spoil the graph that another stream is capturing.
    int mode = CU_CAPTURE_MODE_RELAXED;
    is_inside = true;
    pthread_mutex_lock(&lock);
    driver.cuThreadExchangeStreamCaptureMode(&mode);
    hook->handle(call, by_id[id].is_per_thread);
    driver.cuThreadExchangeStreamCaptureMode(&mode);
    pthread_mutex_unlock(&lock);
    is_inside = false;
}

static void on_event(void *unused __attribute__((unused)), int domain, uint32_t id, const void *data)
{
    const Resource *resource = data;
    if (domain == DRIVER_DOMAIN)
        on_call(id, data);
    else if (domain == RESOURCE_DOMAIN && id == MODULE_LOADED && resource->module && resource->module->cubin)
        module_save(resource->module->cubin, resource->module->size);
}

static int find_loaded_cupti(struct dl_phdr_info *object, size_t size __attribute__((unused)), void *path)
{
    // Wheels add a hash to the name.
    if (fnmatch("libcupti[.-]*", basename(object->dlpi_name), 0) != 0)
        return 0;
    *(const char **)path = object->dlpi_name;
    return 1;
}

static bool subscribe(void)
{
    int (*describe)(int result, const char **text) = NULL;
    int (*join)(void **subscriber, Callback *callback, void *context) = NULL;
    int (*enable)(uint32_t on, void *subscriber, int domain, uint32_t id) = NULL;
    int (*name_of)(int domain, uint32_t id, const char **name) = NULL;
    // A program that has a CUPTI of its own, as PyTorch does, must not get a second one.
    const char *path = plan.cupti;
    dl_iterate_phdr(find_loaded_cupti, &path);
    void *cupti = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (cupti) {
        *(void **)&describe = dlsym(cupti, "cuptiGetResultString");
        *(void **)&join = dlsym(cupti, "cuptiSubscribe");
        *(void **)&enable = dlsym(cupti, "cuptiEnableCallback");
        *(void **)&name_of = dlsym(cupti, "cuptiGetCallbackName");
    }
    if (!describe || !join || !enable || !name_of) {
        log_line("refused cannot load CUPTI from %s", path);
        return false;
    }
    void *subscriber = NULL;
    int result = join(&subscriber, on_event, NULL);
    if (!result)
        result = enable(true, subscriber, RESOURCE_DOMAIN, MODULE_LOADED);
    const char *name = NULL;
    for (uint32_t id = 1; !result && id < CALLBACK_IDS; id++) {
        if (name_of(DRIVER_DOMAIN, id, &name) || !name)
            continue;
        for (const Hook *hook = hooks; hook < hooks + sizeof hooks / sizeof *hooks; hook++)
            if (fnmatch(hook->pattern, name, FNM_EXTMATCH) == 0)
                by_id[id].hook = hook;
        by_id[id].is_per_thread = strstr(name, "_ptsz");
        if (by_id[id].hook)
            result = enable(true, subscriber, DRIVER_DOMAIN, id);
    }
    if (result)
        log_line("refused CUPTI gives %s", describe(result, &name) ? "an unknown error" : name);
    return !result;
}

static void finish(void)
{
    // A forked child inherits this handler.
    if (getpid() == owner)
        log_line("launches %zu", plan.launches_seen);
}

// The driver calls this in cuInit. Whatever happens here, the program runs on.
__attribute__((visibility("default"))) int InitializeInjection(void);
int InitializeInjection(void)
{
    if (owner || !plan_read())
        return 1;
    owner = getpid();
    void *library = dlopen(DRIVER_LIBRARY, RTLD_NOW | RTLD_LOCAL);
    const char *missing = library ? driver_bind(&driver, library) : DRIVER_LIBRARY;
    if (missing)
        log_line("refused the driver is older than CUDA 12.4: it has no %s", missing);
    else if (subscribe() && atexit(finish) == 0)
        log_line("start");
    return 1;
}
