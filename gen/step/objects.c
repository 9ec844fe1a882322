#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "base/template.h"
#include "binary/fatbin.h"
#include "edits/in_use.h"
#include "step/kinds.h"
#include "step/outputs.h"
#include "toolchain/names.h"

#include <string.h>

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

bool run_link(Step *step)
{
    enum { LONGEST_COMMAND_LINE = 32 * 1024 };
    if (step->members.count &&
        !(in_use_check_copies(&step->layout, step->members) && in_use_announce(&step->layout, step->members)))
        return false;
    StrList argv = step->command;
    if (strlen(list_join(argv, " ")) > LONGEST_COMMAND_LINE) {
        const char *response = layout_record(&step->layout, step->outputs.items[0], ".rsp");
        Buffer text = {0};
        for (size_t i = 1; i < argv.count; i++) {
            buffer_add_escaped(&text, argv.items[i], " \t'\"\\", '\\');
            buffer_add_char(&text, '\n');
        }
        argv = LIST(argv.items[0], str_concat("@", response));
        if (!file_write(response, buffer_bytes(&text)))
            return false;
    }
    return tool_run(argv) && outputs_install(step, argv.items[0]);
}

bool run_command(Step *step)
{
    if (!tool_run(step->command))
        return false;
    EACH (output, step->outputs)
        if (!file_exists(*output))
            return fail("%s did not write its output %s", step->command.items[0], *output) ||
                   hint("it runs in the description's folder; \"${build}/\" starts a path in the build "
                        "folder");
    return true;
}
