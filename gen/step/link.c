#include "base/file.h"
#include "edits/copies.h"
#include "edits/in_use.h"
#include "step/kinds.h"
#include "step/tools.h"

#include <string.h>

bool run_link(Step *step)
{
    enum { LONGEST_COMMAND_LINE = 32 * 1024 };
    if (step->members.count &&
        !(copies_check(&step->layout, step->members) && in_use_announce(&step->layout, step->members)))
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
