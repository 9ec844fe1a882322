#include "model/toolchain/archs.h"

#include "base/diag.h"
#include "base/process.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

bool arch_parse(const char *spelling, Arch *arch)
{
    const char *number =
        str_or(str_after(spelling, "sm_"), str_or(str_after(spelling, "compute_"), spelling));
    if (!str_matches(number, "^[0-9]+\\.?[0-9][af]?(-real|-virtual|\\+PTX|\\+ptx)?$"))
        return false;
    const char *kind = number + strcspn(number, "-+");
    *arch = (Arch){str_replace(str_copy(number, (size_t)(kind - number)), ".", ""), true, true};
    // As in TORCH_CUDA_ARCH_LIST, a number with a dot has PTX only if it says so.
    if (str_equal(kind, "-real") || (!*kind && strchr(number, '.')))
        arch->ptx = false;
    else if (str_equal(kind, "-virtual") || (!*kind && str_starts(spelling, "compute_")))
        arch->real = false;
    return true;
}

static bool ptx_serves(const char *ptx, const char *gpu)
{
    enum { MINORS = 10 };
    const unsigned long own = strtoul(ptx, NULL, 10);
    const unsigned long wanted = strtoul(gpu, NULL, 10);
    if (str_ends(ptx, "a"))
        return own == wanted;
    return own <= wanted && (!str_ends(ptx, "f") || own / MINORS == wanted / MINORS);
}

bool archs_keep_oldest(Archs *archs)
{
    Arch oldest = archs->items[0];
    EACH (arch, *archs) {
        const long age = strtol(oldest.number, NULL, 10) - strtol(arch->number, NULL, 10);
        // Of 100, 100f and 100a, each serves fewer GPUs than the one before.
        const bool serves_more = !strpbrk(arch->number, "af") || str_ends(oldest.number, "a");
        if (age > 0 || (age == 0 && serves_more))
            oldest = *arch;
    }
    EACH (arch, *archs)
        if (!ptx_serves(oldest.number, arch->number))
            return fail("PTX for %s, the oldest of the architectures, does not run on %s", oldest.number,
                        arch->number);
    archs->items[0] = oldest;
    archs->count = 1;
    return true;
}

void archs_merge(Archs *archs, Arch arch)
{
    EACH (known, *archs) {
        if (str_equal(known->number, arch.number)) {
            *known = (Arch){arch.number, known->real || arch.real, known->ptx || arch.ptx};
            return;
        }
    }
    PUSH(archs, arch);
}

static bool add_planned(Toolchain *toolchain, const char *flag, Archs *archs)
{
    Plan plan;
    if (!planner_ask(&toolchain->planner, LIST(flag, "-fatbin", PLAN_SOURCE ".cu"), &plan))
        return false;
    EACH (step, plan.steps) {
        EACH (word, step->argv) {
            const char *number = strstr(*word, ",sm=");
            if (number && step->tool == TOOL_FATBINARY)
                archs_merge(archs, (Arch){str_copy(number + 4, strcspn(number + 4, ",")),
                                          strstr(*word, "kind=elf"), strstr(*word, "kind=ptx")});
        }
    }
    return archs->count || fail("nvcc's plan does not show its architectures") ||
           hint("list them in \"archs\"");
}

bool archs_add_default(Toolchain *toolchain, Archs *archs)
{
    return add_planned(toolchain, NULL, archs);
}

const char *archs_of_gpus(const Toolchain *toolchain)
{
    const char *query = toolkit_program(toolchain->bin_path, "__nvcc_device_query");
    if (!query)
        return NULL;
    const ProcessResult result = process_run(LIST(query), NULL, OUTPUT_CAPTURE_BOTH);
    if (result.status || !strspn(result.output, DIGITS))
        return NULL;
    return str_trim(result.output);
}

static bool add_native(const Toolchain *toolchain, const char **native, Archs *archs)
{
    if (!*native)
        *native = archs_of_gpus(toolchain);
    if (!*native)
        return fail("\"native\" needs a GPU, and this machine shows none") ||
               hint("name the architectures, as in -D archs=80,90");
    const StrList numbers = list_split(*native, ", \n");
    EACH (number, numbers)
        archs_merge(archs, (Arch){*number, true, false});
    return true;
}

bool archs_add(Toolchain *toolchain, const char *spelling, const char **native, Archs *archs)
{
    if (str_equal(spelling, "native"))
        return add_native(toolchain, native, archs);
    if (str_among(spelling, "all all-major"))
        return add_planned(toolchain, str_concat("-arch=", spelling), archs);
    Arch arch;
    if (!arch_parse(spelling, &arch))
        return fail("\"%s\" is no architecture", spelling) ||
               hint("write \"90\", \"90-real\", \"90-virtual\", \"90a-real\", \"9.0\", \"9.0+PTX\", "
                    "\"native\", "
                    "\"all\" or \"all-major\"");
    archs_merge(archs, arch);
    return true;
}

// The prefixes of the codes to ask for.
static StrList codes_for(Arch arch, Product product, bool lto)
{
    if (product == PRODUCT_PTX || product == PRODUCT_OPTIXIR)
        return LIST("compute");
    if (product == PRODUCT_DEVICE_LINK && arch.real)
        return LIST("sm");
    StrList codes = {0};
    if (arch.real || product == PRODUCT_CUBIN)
        ADD(&codes, lto ? "lto" : "sm");
    if (arch.ptx && product != PRODUCT_CUBIN)
        ADD(&codes, "compute");
    return codes;
}

StrList archs_flags(Archs archs, Product product, bool lto)
{
    StrList flags = {0};
    EACH (arch, archs) {
        const StrList codes = codes_for(*arch, product, lto);
        EACH (code, codes)
            *code = str_format("%s_%s", *code, arch->number);
        ADD(&flags, "-gencode", str_format("arch=compute_%s,code=[%s]", arch->number, list_join(codes, ",")));
    }
    return flags;
}

static int compare_numbers(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

StrList archs_offered(const Toolchain *toolchain)
{
    const ProcessResult result =
        process_run(LIST(toolchain->programs[PROGRAM_NVCC], "--list-gpu-code"), NULL, OUTPUT_CAPTURE_STDOUT);
    const StrList numbers = list_split(str_replace(result.output, "sm_", ""), "\n ");
    if (numbers.count)
        qsort(numbers.items, numbers.count, sizeof *numbers.items, compare_numbers);
    return numbers;
}

bool arch_check_offered(const Toolchain *toolchain, Arch arch)
{
    Archs alone = {0};
    PUSH(&alone, arch);
    StrList flags = archs_flags(alone, PRODUCT_FATBIN, false);
    ADD(&flags, "-fatbin", PLAN_SOURCE ".cu");
    if (planner_accepts(&toolchain->planner, flags))
        return true;
    const StrList offered = archs_offered(toolchain);
    if (offered.count && strverscmp(arch.number, offered.items[0]) < 0)
        fail("CUDA %s has dropped the architecture %s", toolchain->version, arch.number);
    else
        fail("CUDA %s does not know the architecture %s", toolchain->version, arch.number);
    return hint("it offers %s; another toolkit can be chosen with -D tools.nvcc=PATH",
                list_join(offered, ", "));
}
