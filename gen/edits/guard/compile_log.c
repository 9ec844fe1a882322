#include "edits/guard/compile_log.h"

#include "base/file.h"
#include "base/hash.h"
#include "formats/ptx/module_id.h"

// Each line is "PTX INPUT", as digests.
static const char *log_path(const Layout *layout, const char *compiled)
{
    return str_format("%s/edits/%s.inputs", layout->state, layout_step_id(layout, compiled));
}

static const char *line_start(const char *ptx)
{
    return str_concat(hash_name(with_module_id(ptx, NEUTRAL_MODULE_ID)), " ");
}

bool compile_log_add(const Layout *layout, const char *compiled, const char *ptx, const char *input)
{
    enum { MOST_LINES = 64 };
    const char *line = str_concat(line_start(ptx), input);
    const StrList old = file_lines(log_path(layout, compiled));
    StrList lines = {0};
    for (size_t i = old.count >= MOST_LINES ? 1 : 0; i < old.count; i++)
        if (!str_equal(old.items[i], line))
            ADD(&lines, old.items[i]);
    ADD(&lines, line);
    return file_update_lines(log_path(layout, compiled), lines);
}

StrList compile_log_inputs(const Layout *layout, const char *compiled, const char *ptx)
{
    const char *start = line_start(ptx);
    const StrList lines = file_lines(log_path(layout, compiled));
    StrList inputs = {0};
    EACH (line, lines)
        ADD(&inputs, str_after(*line, start));
    return inputs;
}
