#include "step/skip.h"

#include "base/file.h"
#include "base/hash.h"

const char *key_of(const Run *run, StrList argv, StrList files)
{
    StrList parts = LIST(run->step.tools, run->step.kind == STEP_FRONTEND ? run->step.frontend.module : NULL,
                         hash_list(argv));
    EACH (file, files)
        ADD(&parts, hash_file(*file));
    return hash_list(parts);
}

static StrList recorded_lines(const Run *run)
{
    return file_lines(layout_record(&run->layout, run->step.outputs.items[0], ".key"));
}

bool outputs_are_current(const Run *run, const char *key)
{
    const StrList lines = recorded_lines(run);
    return lines.count >= 2 && str_equal(lines.items[0], key) &&
           str_equal(lines.items[1], key_of(run, (StrList){0}, run->step.outputs));
}

bool outputs_remember(const Run *run, const char *key)
{
    StrList lines = LIST(key, key_of(run, (StrList){0}, run->step.outputs));
    if (run->step.kind == STEP_HOST)
        list_extend(&lines, run->dependencies);
    return file_write(layout_record(&run->layout, run->step.outputs.items[0], ".key"),
                      bytes_of(list_join(lines, "\n")));
}

StrList remembered_dependencies(const Run *run)
{
    return list_tail(recorded_lines(run), 2);
}
