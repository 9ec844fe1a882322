#include "inspect/verify/saved_launches.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "formats/ptx/kernel_name.h"

enum { LONGEST_NAME = 60, HASH_DIGITS = 8 };

const char *saved_launch_path(const Workspace *workspace, const char *symbol)
{
    return str_format("%s/%.*s.%.*s" CAPTURE_EXTENSION, captures_folder(workspace), LONGEST_NAME,
                      str_identifier(plain_name(symbol)), HASH_DIGITS, hash_name(symbol));
}

bool has_saved_launch(const Workspace *workspace, const char *symbol)
{
    return file_exists(saved_launch_path(workspace, symbol));
}

static const char *note_checksum(const CaptureNote *note)
{
    return hash_list(
        LIST(note->capture_id, note->unit, hash_list(note->parameters), hash_list(note->unchanged)));
}

bool capture_note_write(const char *capture, const CaptureNote *note)
{
    cJSON *object = cJSON_CreateObject();
    json_set_string(object, "unit", note->unit);
    json_set_strings(object, "parameters", note->parameters);
    json_set_strings(object, "unchanged", note->unchanged);
    json_set_string(object, "checksum", note_checksum(note));
    return file_replace(path_with_extension(capture, ".json"), bytes_of(json_pretty(object)));
}

bool capture_note_read(const char *path, const Capture *capture, CaptureNote *note)
{
    const char *own = path_with_extension(path, ".json");
    const cJSON *object = json_load(own);
    *note = (CaptureNote){capture->id, json_string(object, "unit"), json_strings(object, "parameters"),
                          json_strings(object, "unchanged")};
    return str_equal(json_string(object, "checksum"), note_checksum(note)) ||
           fail("the capture %s is damaged: %s is missing, or is not its own", path, path_name(own)) ||
           hint("`cuninja capture` makes a new one");
}
