// The library that `cuninja time` has the CUDA driver load into a program. It appends what CUPTI reports to the
// file that CUNINJA_LAUNCHES names, in the format of gen/inspect/timing/launches.h.
#define _GNU_SOURCE
#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_runtime_cbid.h>

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// The newest version that the headers declare. Versions only add fields at the end, and those read here have
// been in place since CUDA 9, so the records of another CUPTI fit too.
typedef KERNEL_RECORD KernelRecord;

enum { BUFFER_SIZE = 256 * 1024, FLUSH_MICROSECONDS = 50 * 1000, EXIT_MILLISECONDS = 5000 };

#define CUPTI_FUNCTIONS(X)                                                                                   \
    X(cuptiGetResultString)                                                                                  \
    X(cuptiSubscribe)                                                                                        \
    X(cuptiEnableCallback)                                                                                   \
    X(cuptiActivityRegisterCallbacks)                                                                        \
    X(cuptiActivityEnable)                                                                                   \
    X(cuptiActivityGetNextRecord)                                                                            \
    X(cuptiActivityGetNumDroppedRecords)                                                                     \
    X(cuptiActivityFlushAll)

#define DECLARE(name) __typeof__(name) *name;
static struct {
    CUPTI_FUNCTIONS(DECLARE)
} cupti;

static char *launch_file;
static pid_t owner;
static pthread_mutex_t flush_lock = PTHREAD_MUTEX_INITIALIZER;
static bool has_ended;
static atomic_bool is_leaving, has_handed_over;

// In one write, since other processes append too. The file is not kept open: programs close descriptors that
// they do not know.
static void append(const char *text, size_t size)
{
    const int file = open(launch_file, O_WRONLY | O_APPEND | O_CLOEXEC);
    // A process may outlive the measurement.
    if (file < 0 && errno == ENOENT)
        return;
    if (file < 0 || write(file, text, size) != (ssize_t)size) {
        fprintf(stderr, "cuninja: warning: launches are lost: cannot write %s\n", launch_file);
    }
    if (file >= 0)
        close(file);
}

__attribute__((format(printf, 1, 2))) static void say(const char *pattern, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, pattern);
    const int size = vasprintf(&text, pattern, arguments);
    va_end(arguments);
    if (size < 0)
        return;
    append(text, (size_t)size);
    free(text);
}

static bool succeeds(const char *function, CUptiResult result)
{
    if (result == CUPTI_SUCCESS)
        return true;
    const char *name = "an unknown error";
    cupti.cuptiGetResultString(result, &name);
    say("\nrefused %s gives %s\n", function, name);
    return false;
}

#define CALL(function, ...) succeeds(#function, cupti.function(__VA_ARGS__))

static const char *name_of(const KernelRecord *record)
{
    return record->name && *record->name ? record->name : "(unnamed)";
}

static int by_name(const void *a, const void *b)
{
    const KernelRecord *first = *(const KernelRecord *const *)a;
    const KernelRecord *second = *(const KernelRecord *const *)b;
    const int order = first->name == second->name ? 0 : strcmp(name_of(first), name_of(second));
    if (order)
        return order;
    return (first > second) - (first < second);
}

// Names can be very long, so each is written once.
static bool write_launches(const KernelRecord **records, size_t count)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return false;
    qsort(records, count, sizeof *records, by_name);
    for (size_t i = 0; i < count; i++) {
        const KernelRecord *record = records[i];
        if (!i || strcmp(name_of(record), name_of(records[i - 1])) != 0)
            fprintf(out, "\nkernel %s\n", name_of(record));
        fprintf(out, "launch %" PRIu64 " %" PRIu64 " %u (%d,%d,%d) (%d,%d,%d) %d %" PRIu32 "\n", record->start, record->end,
                (unsigned)record->registersPerThread, record->gridX, record->gridY, record->gridZ,
                record->blockX, record->blockY, record->blockZ, (int)owner, record->streamId);
    }
    const bool ok = fclose(out) == 0;
    if (ok)
        append(text, size);
    free(text);
    return ok;
}

static void report_dropped(CUcontext context, uint32_t stream)
{
    size_t dropped = 0;
    if (CALL(cuptiActivityGetNumDroppedRecords, context, stream, &dropped) && dropped)
        say("\ndropped %zu\n", dropped);
}

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = malloc(BUFFER_SIZE);
    *size = *buffer ? BUFFER_SIZE : 0;
    *most_records = 0;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t used)
{
    (void)size;
    // No version of the record ends before its name.
    const KernelRecord **records = calloc(used / offsetof(KernelRecord, name) + 1, sizeof *records);
    size_t count = 0;
    CUpti_Activity *record = NULL;
    while (used && cupti.cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) {
        if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
            continue;
        if (records)
            records[count] = (const KernelRecord *)record;
        count++;
    }
    if (count && !(records && write_launches(records, count)))
        say("\ndropped %zu\n", count);
    report_dropped(context, stream);
    free(records);
    free(buffer);
}

// FNV-1a, a word at a time. It only tells one build of the code from another.
static uint64_t hash(const char *bytes, size_t size)
{
    uint64_t sum = 0xcbf29ce484222325;
    for (size_t at = 0; at < size; at += sizeof sum) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, size - at < sizeof word ? size - at : sizeof word);
        sum = (sum ^ word) * 0x100000001b3;
        sum ^= sum >> 32;
    }
    return sum;
}

static void flush(void)
{
    pthread_mutex_lock(&flush_lock);
    if (!has_ended)
        cupti.cuptiActivityFlushAll(0);
    pthread_mutex_unlock(&flush_lock);
}

// CUPTI does not list what the GPU itself launches. Code that can do so names these functions.
static void report_module(const char *cubin, size_t size)
{
    static const char kernels[] = "cnpv2LaunchDevice", old_kernels[] = "cudaLaunchDevice", graphs[] = "\0cudaGraphLaunch";
    say("\nmodule %016" PRIx64 "\n", hash(cubin, size));
    if (memmem(cubin, size, kernels, strlen(kernels)) || memmem(cubin, size, old_kernels, strlen(old_kernels)))
        say("\nlaunches-kernels\n");
    if (memmem(cubin, size, graphs, sizeof graphs))
        say("\nlaunches-graphs\n");
}

static void CUPTIAPI on_event(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    (void)unused;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
        const CUpti_ModuleResourceData *module = ((const CUpti_ResourceData *)data)->resourceDescriptor;
        if (module && module->pCubin)
            report_module(module->pCubin, module->cubinSize);
    } else if (domain == CUPTI_CB_DOMAIN_RUNTIME_API) {
        // cudaDeviceReset takes the device's buffers with it.
        if (((const CUpti_CallbackData *)data)->callbackSite == CUPTI_API_ENTER)
            flush();
    }
}

static void finish(void)
{
    // A forked child inherits this handler, and a copy of the records.
    if (getpid() != owner)
        return;
    pthread_mutex_lock(&flush_lock);
    const bool had_ended = has_ended;
    has_ended = true;
    pthread_mutex_unlock(&flush_lock);
    if (had_ended || cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) != CUPTI_SUCCESS)
        return;
    report_dropped(NULL, 0);
    say("\nend\n");
}

// For programs that crash or are killed. CUPTI's own periodic flush hands over only full buffers.
static void *flush_now_and_then(void *unused)
{
    while (!is_leaving) {
        usleep(FLUSH_MICROSECONDS);
        flush();
    }
    finish();
    has_handed_over = true;
    return unused;
}

// The thread takes none of the program's signals.
static void start_flushing(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, flush_now_and_then, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

// _exit may be called from a signal handler, so the work is left to the flushing thread.
static _Noreturn void exit_after_flush(int status)
{
    if (getpid() == owner) {
        is_leaving = true;
        for (int waited = 0; !has_handed_over && waited < EXIT_MILLISECONDS; waited++)
            nanosleep(&(struct timespec){.tv_nsec = 1000 * 1000}, NULL);
    }
    for (;;)
        syscall(SYS_exit_group, status);
}

static const ElfW(Phdr) *segment_of(const struct dl_phdr_info *object, ElfW(Word) type)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == type)
            return &object->dlpi_phdr[i];
    return NULL;
}

static uintptr_t dynamic_value(const struct dl_phdr_info *object, ElfW(Sxword) tag)
{
    const ElfW(Phdr) *segment = segment_of(object, PT_DYNAMIC);
    for (const ElfW(Dyn) *entry = segment ? (const void *)(object->dlpi_addr + segment->p_vaddr) : NULL;
         entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

// The loader adds the base to some objects' entries, and not to others'.
static const void *dynamic_table(const struct dl_phdr_info *object, ElfW(Sxword) tag)
{
    const uintptr_t address = dynamic_value(object, tag);
    return (const void *)(address && address < object->dlpi_addr ? object->dlpi_addr + address : address);
}

static void redirect_slot(const struct dl_phdr_info *object, uintptr_t slot)
{
    const ElfW(Phdr) *relro = segment_of(object, PT_GNU_RELRO);
    const uintptr_t size = (uintptr_t)sysconf(_SC_PAGESIZE);
    const uintptr_t start = relro ? object->dlpi_addr + relro->p_vaddr : 0;
    const bool is_protected = relro && slot / size >= start / size && slot / size < (start + relro->p_memsz) / size;
    void *page = (void *)(slot / size * size);
    if (is_protected && mprotect(page, size, PROT_READ | PROT_WRITE) != 0)
        return;
    *(void (**)(int))slot = exit_after_flush;
    if (is_protected)
        mprotect(page, size, PROT_READ);
}

static void redirect_in_table(const struct dl_phdr_info *object, ElfW(Sxword) table_tag, ElfW(Sxword) size_tag)
{
    const ElfW(Rela) *table = dynamic_table(object, table_tag);
    const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
    const char *names = dynamic_table(object, DT_STRTAB);
    const size_t count = table && symbols && names ? dynamic_value(object, size_tag) / sizeof *table : 0;
    for (size_t i = 0; i < count; i++) {
        const size_t type = ELF64_R_TYPE(table[i].r_info);
        if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT && type != R_AARCH64_JUMP_SLOT &&
            type != R_AARCH64_GLOB_DAT)
            continue;
        const char *name = names + symbols[ELF64_R_SYM(table[i].r_info)].st_name;
        if (strcmp(name, "_exit") == 0 || strcmp(name, "_Exit") == 0)
            redirect_slot(object, object->dlpi_addr + table[i].r_offset);
    }
}

// Python's multiprocessing ends its workers by _exit, which runs no handler. LD_PRELOAD could catch that too, but
// AddressSanitizer refuses it.
static int redirect_exit(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    redirect_in_table(object, DT_JMPREL, DT_PLTRELSZ);
    redirect_in_table(object, DT_RELA, DT_RELASZ);
    return 0;
}

static int find_loaded_cupti(struct dl_phdr_info *object, size_t size, void *path)
{
    (void)size;
    const char *name = basename(object->dlpi_name);
    // Wheels add a hash to the name.
    if (strncmp(name, "libcupti.so", strlen("libcupti.so")) && strncmp(name, "libcupti-", strlen("libcupti-")))
        return 0;
    *(const char **)path = object->dlpi_name;
    return 1;
}

// A program that has a CUPTI of its own, as PyTorch does, must not get a second one.
static bool load_cupti(const char *path)
{
    dl_iterate_phdr(find_loaded_cupti, &path);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    bool ok = library;
#define FIND(name) ok = ok && (*(void **)&cupti.name = dlsym(library, #name));
    CUPTI_FUNCTIONS(FIND)
    if (ok)
        say("\ncupti %s\n", path);
    else
        say("\nrefused %s\n", dlerror());
    return ok;
}

// CUPTI allows one subscriber, so this also finds another profiler, and keeps a later one from taking the
// records.
static bool start_cupti(void)
{
    CUpti_SubscriberHandle subscriber;
    return CALL(cuptiSubscribe, &subscriber, on_event, NULL) &&
           CALL(cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                CUPTI_CBID_RESOURCE_MODULE_LOADED) &&
           CALL(cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API,
                CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020) &&
           CALL(cuptiActivityRegisterCallbacks, give_buffer, take_buffer) &&
           CALL(cuptiActivityEnable, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
}

// The driver calls this in cuInit. Whatever happens here, the program runs on.
__attribute__((visibility("default"))) int InitializeInjection(void);
int InitializeInjection(void)
{
    const char *file = getenv("CUNINJA_LAUNCHES");
    const char *library = getenv("CUNINJA_LIBCUPTI");
    if (owner || !file || !library)
        return 1;
    owner = getpid();
    launch_file = strdup(file);
    if (!launch_file || !load_cupti(library) || !start_cupti())
        return 1;
    char *program = realpath("/proc/self/exe", NULL);
    say("\nstart %s\n", program ? program : program_invocation_name);
    free(program);
    atexit(finish);
    at_quick_exit(finish);
    start_flushing();
    dl_iterate_phdr(redirect_exit, NULL);
    return 1;
}
