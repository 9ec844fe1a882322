#include "base/file.h"
#include "base/path.h"
#include "base/template.h"
#include "binary/fatbin.h"
#include "step/kinds.h"
#include "step/tools.h"
#include "toolchain/names.h"

static const char *fatbin_symbol(const char *module)
{
    return str_concat("__cuninja_fatbin", module);
}

bool write_fatbin_wrapper(const Run *run)
{
    const char *module = run->step.host.module;
    StrList values = LIST("symbol", fatbin_symbol(module));
    if (run->step.host.fatbin == FATBIN_RELOCATABLE)
        ADD(&values, "linkage", "extern", "name", str_concat("__fatbinwrap", module));
    else
        ADD(&values, "linkage", "static", "name", "__fatDeviceText");
    if (run->step.host.fatbin == FATBIN_LINKED)
        ADD(&values, "version", "FATBINC_LINK_VERSION", "parts", "(void **)__cudaPrelinkedFatbins");
    else
        ADD(&values, "version", "FATBINC_VERSION", "parts", "0");
    const char *text = template_fill(template_fatbin_wrapper, values);
    return file_update(path_join(path_folder(run->step.outputs.items[0]), WRAPPER_NAME), bytes_of(text));
}

static bool assemble(const Run *run, StrList command, const char *template, const char *file, StrList values)
{
    Buffer quoted = {0};
    buffer_add_escaped(&quoted, file, "\"\\", '\\');
    ADD(&values, "file", buffer_text(&quoted));
    return file_write(run->step.scratch.items[0], bytes_of(template_fill(template, values))) &&
           tool_run(command);
}

bool run_merge(Run *run)
{
    const char *section = FATBIN_SECTION;
    if (run->step.merge.fatbin == FATBIN_RELOCATABLE)
        section = RELOCATABLE_FATBIN_SECTION;
    return assemble(run, run->step.merge.assemble, template_fatbin_data, LAST(run->step.inputs),
                    LIST("symbol", fatbin_symbol(run->step.merge.module), "section", section)) &&
           tool_run(run->step.command) && outputs_install(run, run->step.command.items[0]);
}

bool run_embed(Run *run)
{
    return assemble(run, run->step.command, template_embedded_data, run->step.inputs.items[0],
                    LIST("symbol", run->step.embed.symbol)) &&
           outputs_install(run, run->step.command.items[0]);
}
