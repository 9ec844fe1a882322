// `cuninja exec` preloads this into each program of a build. An nvcc or a linker then starts as cuninja-nvcc,
// by whatever path the build names it. No function is replaced, so other programs run as they always do.
#include "adopt/wrapper/preload/intercept.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

// AddressSanitizer would refuse to start behind another library.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
__attribute__((visibility("default"))) const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)

static const char *after_last(const char *text, char separator)
{
    const char *last = strrchr(text, separator);
    return last ? last + 1 : text;
}

static bool is_named(const char *path, const char *name)
{
    return strcmp(after_last(path, '/'), name) == 0;
}

// Also with a prefix, as in aarch64-linux-gnu-ld.
static bool is_linker(const char *path)
{
    static const char *const names[] = {"ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold", "mold"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(after_last(after_last(path, '/'), '-'), names[i]) == 0)
            return true;
    return false;
}

// cuninja runs the real tools, so nothing below it is intercepted.
static void leave_environment(void)
{
    const char *present = getenv("LD_PRELOAD");
    char *list = present ? strdup(present) : NULL;
    char *kept = list ? calloc(strlen(list) + 1, 1) : NULL;
    char *rest = list;
    char *end = kept;
    while (kept && rest) {
        const char *library = strsep(&rest, ": ");
        if (!*library || is_named(library, INTERCEPT_LIBRARY_NAME))
            continue;
        if (end != kept)
            *end++ = ':';
        end = stpcpy(end, library);
    }
    if (end != kept)
        setenv("LD_PRELOAD", kept, true);
    else if (kept)
        unsetenv("LD_PRELOAD");
    free(kept);
    free(list);
}

// Returns only if that fails; the tool then runs by itself. `option` may be NULL.
static void become_wrapper(char *option, char *tool, char **arguments, size_t count)
{
    enum { MOST_ADDED = 4 };
    char *wrapper = getenv(WRAPPER_VARIABLE);
    char **argv = (char **)calloc(count + MOST_ADDED, sizeof *argv);
    if (wrapper && argv && is_named(wrapper, "cuninja-nvcc")) {
        char **next = argv;
        *next++ = wrapper;
        if (option)
            *next++ = option;
        *next++ = tool;
        for (size_t i = 0; i < count; i++)
            *next++ = arguments[i];
        execv(wrapper, argv);
    }
    free((void *)argv);
}

// A cache would answer with what plain nvcc has made, and never start it.
static bool caches_plain_nvcc(int argc, char **argv)
{
    const bool is_cache = is_named(argv[0], "ccache") || is_named(argv[0], "sccache");
    return is_cache && argc > 1 && strchr(argv[1], '/') && is_named(argv[1], "nvcc") &&
           !strstr(argv[1], "/cuninja/toolkits/");
}

// glibc hands a constructor the arguments of main.
__attribute__((constructor)) static void intercept(int argc, char **argv)
{
    static char link_argument[] = LINK_ARGUMENT;
    char *path = (char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
    // A script's interpreter has other arguments than the script.
    if (argc < 1 || !path || !is_named(path, after_last(argv[0], '/')))
        return;
    if (is_named(path, "cuninja") || is_named(path, "cuninja-nvcc"))
        leave_environment();
    else if (is_named(path, "nvcc"))
        become_wrapper(NULL, path, argv + 1, (size_t)argc - 1);
    else if (caches_plain_nvcc(argc, argv))
        become_wrapper(NULL, argv[1], argv + 2, (size_t)argc - 2);
    else if (is_linker(path))
        become_wrapper(link_argument, path, argv + 1, (size_t)argc - 1);
}
