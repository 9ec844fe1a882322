#include "toolchain/archs.h"

#include "base/diag.h"
#include "base/process.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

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
            const char *number = step->tool == TOOL_FATBINARY ? strstr(*word, ",sm=") : NULL;
            if (number)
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

static bool add_native(const Toolchain *toolchain, const char **native, Archs *archs)
{
    const char *query = *native ? NULL : toolkit_program(toolchain->bin_path, "__nvcc_device_query");
    if (query) {
        const ProcessResult result = process_run(LIST(query), NULL, OUTPUT_CAPTURE_BOTH);
        *native = !result.status && strspn(result.output, DIGITS) ? str_trim(result.output) : NULL;
    }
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
    const char *number = str_starts(spelling, "sm_") ? spelling + 3 : spelling;
    const size_t digits = strspn(number, DIGITS);
    const char *kind = number + digits + (number[digits] == 'a' || number[digits] == 'f');
    if (digits < 2 || (*kind && !str_among(kind, "-real -virtual")))
        return fail("\"%s\" is no architecture", spelling) ||
               hint("write \"90\", \"90-real\", \"90-virtual\", \"90a-real\", \"native\", \"all\" or "
                    "\"all-major\"");
    archs_merge(archs, (Arch){str_copy(number, (size_t)(kind - number)), !str_equal(kind, "-virtual"),
                              !str_equal(kind, "-real")});
    return true;
}

StrList archs_flags(Archs archs, Product product, bool lto)
{
    StrList flags = {0};
    EACH (arch, archs) {
        const bool only_ptx = product == PRODUCT_PTX || product == PRODUCT_OPTIXIR;
        const bool real = product == PRODUCT_CUBIN || (arch->real && !only_ptx);
        const bool links_real = product == PRODUCT_DEVICE_LINK && real;
        const StrList codes =
            LIST(real ? (lto && !links_real ? "lto" : "sm") : NULL,
                 only_ptx || (arch->ptx && product != PRODUCT_CUBIN && !links_real) ? "compute" : NULL);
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
    const bool dropped = offered.count && strverscmp(arch.number, offered.items[0]) < 0;
    fail("CUDA %s %s the architecture %s", toolchain->version, dropped ? "has dropped" : "does not know",
         arch.number);
    return hint("it offers %s; another toolkit can be chosen with -D tools.nvcc=PATH",
                list_join(offered, ", "));
}
