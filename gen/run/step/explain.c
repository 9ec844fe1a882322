#include "run/step/explain.h"

#include "base/diag.h"
#include "base/file.h"
#include "formats/binary/demangle.h"
#include "formats/binary/elf.h"
#include "model/toolchain/libraries.h"
#include "model/unit/manifest.h"
#include "model/unit/unit.h"

#include <string.h>

// The quoted names that follow `phrase`.
static StrList names_after(const char *output, const char *phrase)
{
    StrList names = {0};
    for (const char *at = strstr(output, phrase); at; at = strstr(at, phrase)) {
        at += strlen(phrase);
        ADD(&names, str_copy(at, strcspn(at, "'\n")));
    }
    return list_unique(names);
}

// A host object has a placeholder for each device function, also for one that whole-program PTX drops.
static bool defines(const Unit *unit, const char *symbol)
{
    Bytes object;
    if (!unit->source || !unit->object || !file_read(host_object_path(unit->object), &object))
        return false;
    const Elf elf = elf_read(object);
    return elf_defines(&elf, symbol);
}

// For a file that has not been compiled yet: whether its text has a body after that name.
static bool seems_to_define(const Unit *unit, const char *symbol)
{
    if (!unit->source || !unit->object || file_exists(unit->object))
        return false;
    const char *text = file_text(unit->source);
    const char *title = demangle(symbol);
    const StrList parts = list_split(str_copy(title, strcspn(title, "(<")), ": ");
    if (!text || !parts.count)
        return false;
    const char *call = str_format(" %s(", LAST(parts));
    for (const char *at = strstr(text, call); at; at = strstr(at + 1, call)) {
        const char *after = at + strcspn(at, ");");
        if (*after == ')' && after[1 + strspn(after + 1, " \t\r\n")] == '{')
            return true;
    }
    return false;
}

static const Unit *find_definition(const Run *run, const char *symbol)
{
    const Units units = manifest_read(&run->layout, NULL);
    EACH (unit, units)
        if (defines(unit, symbol) || seems_to_define(unit, symbol))
            return unit;
    return NULL;
}

static void explain_missing(const Run *run, const char *symbol, const char *user, const char *target,
                            bool relocatable)
{
    const Unit *home = find_definition(run, symbol);
    const char *name = demangle(symbol);
    const char *fix = run->backend ? "set \"rdc\": true" : "compile with -dc";
    if (home && str_equal(home->target_type, "shared") && !str_equal(home->target, target))
        hint("device code of target \"%s\" uses %s, which %s defines in the shared library \"%s\". Device "
             "code cannot reach into another shared library: make \"%s\" a \"static\" or \"objects\" target, "
             "with \"rdc\" on both",
             target, name, home->source, home->target, home->target);
    else if (home && relocatable && home->relocatable)
        hint("%s is defined in %s of target \"%s\": add that to the \"deps\" of \"%s\", and check that it is "
             "__device__",
             name, home->source, home->target, target);
    else if (home)
        hint("%s of target \"%s\" uses %s, which %s of target \"%s\" defines. A call across files needs "
             "relocatable device code: %s for both",
             user, target, name, home->source, home->target, fix);
    else if (relocatable)
        hint("device code of target \"%s\" uses %s, which none of its relocatable code defines: add the "
             "source, the dependency or the library that does, built with \"rdc\"",
             target, name);
    else
        hint("%s of target \"%s\" uses %s, but does not define it. A call across files needs relocatable "
             "device code: %s for both files",
             user, target, name, fix);
}

bool explain_ptxas(const Run *run, const char *output)
{
    if (!run->step.ptx.editable.count)
        return false;
    const Units units = manifest_read(&run->layout, run->step.ptx.editable.items[0]);
    const StrList missing = names_after(output, "Unresolved extern function '");
    EACH (unit, units)
        EACH (symbol, missing)
            explain_missing(run, *symbol, unit->source, unit->target, false);
    return false;
}

bool explain_nvlink(const Run *run, const char *output)
{
    if (strstr(output, "library load error"))
        lto_check_library(argv_value(run->step.command, "-nvvmpath"));
    const StrList missing = names_after(output, "Undefined reference to '");
    const StrList repeated = names_after(output, "Multiple definition of '");
    EACH (symbol, missing)
        explain_missing(run, *symbol, "device code", run->step.nvlink.target, true);
    EACH (symbol, repeated)
        hint("two files of target \"%s\" define %s: keep one definition, or, if both are hand edits of one "
             "template, one edit",
             run->step.nvlink.target, demangle(*symbol));
    if (strstr(output, "with regcount of"))
        hint("give the called function's file a -maxrregcount of its own, in \"nvcc_flags\"");
    return false;
}
