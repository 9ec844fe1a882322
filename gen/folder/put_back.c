#include "folder/put_back.h"

#include "base/file.h"
#include "unit/unit.h"

// When the step that makes `output` last ran; the far future if it never has.
static int64_t last_run(const Layout *layout, const char *output)
{
    const FileInfo record = file_info(layout_record(layout, output, ".key"));
    return record.exists ? record.modified : INT64_MAX;
}

static bool is_put_back(const char *path, int64_t last_read)
{
    const FileInfo info = file_info(path);
    return info.changed > last_read && info.modified < info.changed;
}

void touch_files_put_back(const Layout *layout)
{
    const Units units = manifest_read(layout, NULL);
    EACH (unit, units) {
        EACH (ptx, unit->ptx) {
            const char *pin = unit_pin_path(unit, ptx->arch);
            const bool pin_is_later = file_info(pin).changed > file_info(ptx->path).changed;
            int64_t time = last_run(layout, unit->output ? unit->output : ptx->path);
            EACH (cubin, unit->cubins)
                if (last_run(layout, cubin->path) < INT64_MAX && last_run(layout, cubin->path) > time)
                    time = last_run(layout, cubin->path);
            if (is_put_back(ptx->path, time) || (pin_is_later && is_put_back(pin, time)))
                file_touch(ptx->path);
        }
    }
}
