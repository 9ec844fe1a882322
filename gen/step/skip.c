#include "step/skip.h"

#include "base/file.h"
#include "base/hash.h"

const char *key_of(const Step *step, StrList argv, StrList files)
{
    StrList parts = LIST(step->tools, step->module, hash_list(argv));
    EACH (file, files)
        ADD(&parts, hash_file(*file));
    return hash_list(parts);
}

static StrList recorded_lines(const Step *step)
{
    return file_lines(layout_record(&step->layout, step->outputs.items[0], ".key"));
}

bool outputs_are_current(const Step *step, const char *key)
{
    const StrList lines = recorded_lines(step);
    return lines.count >= 2 && str_equal(lines.items[0], key) &&
           str_equal(lines.items[1], key_of(step, (StrList){0}, step->outputs));
}

bool outputs_remember(const Step *step, const char *key)
{
    StrList lines = LIST(key, key_of(step, (StrList){0}, step->outputs));
    if (step->kind == STEP_HOST)
        list_extend(&lines, step->dependencies);
    return file_write(layout_record(&step->layout, step->outputs.items[0], ".key"),
                      bytes_of(list_join(lines, "\n")));
}

StrList remembered_dependencies(const Step *step)
{
    return list_tail(recorded_lines(step), 2);
}
