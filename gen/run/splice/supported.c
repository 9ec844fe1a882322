#include "run/splice/supported.h"

#include "formats/binary/nv_info.h"

#include <string.h>

#define BEFORE_BLACKWELL "sm_80 sm_86 sm_89 sm_90 sm_90a"
#define BLACKWELL " sm_100 sm_100a sm_120 sm_120a"

static const struct {
    const char *release, *archs;
    bool splits;
} toolkits[] = {
    {"12.0", BEFORE_BLACKWELL, false},
    {"12.9", BEFORE_BLACKWELL BLACKWELL, false},
    {"13.0", BEFORE_BLACKWELL BLACKWELL, true},
    {"13.2", BEFORE_BLACKWELL BLACKWELL, true},
};

static const char plain_flags[] = "-m64 --generate-line-info -O1 -O2 -O3 -w --warning-as-error";
// The value follows after "=", or as the next word.
static const char flags_with_values[] = "-arch -maxrregcount --fmad";

const char *uncompared_flag(StrList command)
{
    for (size_t i = 1; i < command.count; i++) {
        const char *flag = command.items[i];
        if (str_among(flag, flags_with_values))
            i++;
        else if (!str_among(flag, plain_flags) &&
                 !str_among(str_copy(flag, strcspn(flag, "=")), flags_with_values))
            return flag;
    }
    return NULL;
}

// The cubin tells, which spares a run of `ptxas --version`.
static const char *release_of(Bytes cubin)
{
    const Elf elf = elf_read(cubin);
    const char *release = nv_tool_note(&elf, "Cuda compilation tools, release ");
    if (release)
        return str_copy(release, strcspn(release, ","));
    const unsigned version = elf.header.e_version;
    return str_format("%u.%u", version / 10, version % 10);
}

static const char *arch_of(StrList command)
{
    const char *arch = "the default architecture";
    for (size_t i = 1; i < command.count; i++) {
        arch = str_or(str_after(command.items[i], "-arch="), arch);
        if (str_equal(command.items[i - 1], "-arch"))
            arch = command.items[i];
    }
    return arch;
}

const char *why_uncompared(StrList command, Bytes cubin)
{
    const char *flag = uncompared_flag(command);
    if (flag)
        return str_format("splicing has not been tested with %s", flag);
    const char *release = release_of(cubin);
    const char *arch = arch_of(command);
    for (size_t i = 0; i < COUNT(toolkits); i++)
        if (str_equal(toolkits[i].release, release) && str_among(arch, toolkits[i].archs))
            return NULL;
    return str_format("splicing has not been tested for %s with CUDA %s", arch, release);
}

bool split_is_compared(StrList command, const char *banner)
{
    for (size_t i = 0; i < COUNT(toolkits); i++)
        if (strstr(banner, str_format("release %s,", toolkits[i].release)))
            return toolkits[i].splits && str_among(arch_of(command), toolkits[i].archs) &&
                   !uncompared_flag(command);
    return false;
}
