#include "base/file.h"
#include "edits/copies.h"
#include "edits/in_use.h"
#include "step/kinds.h"
#include "step/tools.h"

#include <string.h>

bool run_link(Run *run)
{
    enum { LONGEST_COMMAND_LINE = 32 * 1024 };
    if (run->step.link.members.count && !(copies_check(&run->layout, run->step.link.members) &&
                                          in_use_announce(&run->layout, run->step.link.members)))
        return false;
    StrList argv = run->step.command;
    if (strlen(list_join(argv, " ")) > LONGEST_COMMAND_LINE) {
        const char *response = layout_record(&run->layout, run->step.outputs.items[0], ".rsp");
        Buffer text = {0};
        for (size_t i = 1; i < argv.count; i++) {
            buffer_add_escaped(&text, argv.items[i], " \t'\"\\", '\\');
            buffer_add_char(&text, '\n');
        }
        argv = LIST(argv.items[0], str_concat("@", response));
        if (!file_write(response, buffer_bytes(&text)))
            return false;
    }
    return tool_run(argv) && outputs_install(run, argv.items[0]);
}
