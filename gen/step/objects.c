#include "base/file.h"
#include "base/path.h"
#include "base/template.h"
#include "binary/fatbin.h"
#include "step/kinds.h"
#include "step/tools.h"
#include "toolchain/names.h"

static const char *fatbin_symbol(const Step *step)
{
    return str_concat("__cuninja_fatbin", step->module);
}

bool write_fatbin_wrapper(const Step *step)
{
    const bool linked = str_equal(step->fatbin, "linked");
    const bool relocatable = str_equal(step->fatbin, "relocatable");
    const char *text =
        template_fill(template_fatbin_wrapper,
                      LIST("symbol", fatbin_symbol(step), "linkage", relocatable ? "extern" : "static",
                           "name", relocatable ? str_concat("__fatbinwrap", step->module) : "__fatDeviceText",
                           "version", linked ? "FATBINC_LINK_VERSION" : "FATBINC_VERSION", "parts",
                           linked ? "(void **)__cudaPrelinkedFatbins" : "0"));
    return file_update(path_join(path_folder(step->outputs.items[0]), WRAPPER_NAME), bytes_of(text));
}

static bool assemble(const Step *step, const char *template, const char *file, StrList values)
{
    Buffer quoted = {0};
    buffer_add_escaped(&quoted, file, "\"\\", '\\');
    ADD(&values, "file", buffer_text(&quoted));
    return file_write(step->scratch.items[0], bytes_of(template_fill(template, values))) &&
           tool_run(step->command);
}

bool run_merge(Step *step)
{
    const char *section =
        str_equal(step->fatbin, "relocatable") ? RELOCATABLE_FATBIN_SECTION : FATBIN_SECTION;
    return assemble(step, template_fatbin_data, LAST(step->inputs),
                    LIST("symbol", fatbin_symbol(step), "section", section)) &&
           tool_run(step->then) && outputs_install(step, step->then.items[0]);
}

bool run_embed(Step *step)
{
    return assemble(step, template_embedded_data, step->inputs.items[0], LIST("symbol", step->symbol)) &&
           outputs_install(step, step->command.items[0]);
}
