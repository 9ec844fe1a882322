#include "edits/store.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"

#include <string.h>
#include <unistd.h>

// The fields follow, each ended by a NUL. An empty `written` or `text` equals the field before it.
#define FORMAT_LINE "cuninja-edit-state 1\n"

static const char *kept(const EditStore *store, const char *extension)
{
    return str_format("%s/edits/%s%s", store->layout->state, layout_step_id(store->layout, store->path),
                      extension);
}

static EditState read_state(const char *path)
{
    Bytes file;
    StrList fields = {0};
    if (!file_read(path, &file) || !bytes_start(file, FORMAT_LINE))
        return (EditState){0};
    for (size_t at = strlen(FORMAT_LINE); at + strlen(file.data + at) < file.size;
         at += strlen(file.data + at) + 1)
        ADD(&fields, file.data + at);
    if (fields.count != 4)
        return (EditState){0};
    const char *written = *fields.items[2] ? fields.items[2] : fields.items[1];
    return (EditState){fields.items[1], written, *fields.items[3] ? fields.items[3] : written,
                       fields.items[0]};
}

static bool write_state(const char *path, EditState state)
{
    Buffer file = {0};
    const StrList fields =
        LIST(state.checked, state.base, str_equal(state.written, state.base) ? "" : state.written,
             str_equal(state.text, state.written) ? "" : state.text);
    buffer_add(&file, FORMAT_LINE);
    EACH (field, fields)
        buffer_add_bytes(&file, *field, strlen(*field) + 1);
    return file_replace(path, buffer_bytes(&file));
}

// A commit writes the next text, then the next state, and renames them in the same order.
// So a next state with no next text beside it belongs to the editable file.
static bool settle(const EditStore *store)
{
    const char *next_state = kept(store, ".next-state");
    if (file_exists(next_state) && !file_exists(kept(store, ".next-text")))
        return file_rename(next_state, kept(store, ".state"));
    unlink(next_state);
    unlink(kept(store, ".next-text"));
    return true;
}

bool store_open(const Layout *layout, const char *path, EditStore *store)
{
    *store = (EditStore){.layout = layout, .path = path};
    store->lock = file_lock(kept(store, ".lock"));
    if (store->lock < 0 || !settle(store))
        return false;
    store->state = read_state(kept(store, ".state"));
    return true;
}

void store_close(const EditStore *store)
{
    close(store->lock);
}

static bool adopt(EditStore *store, EditState state)
{
    store->state = state;
    return file_update(path_with_extension(store->path, ".base"), bytes_of(hash_bytes(bytes_of(state.base))));
}

bool store_remember(EditStore *store, EditState state)
{
    return write_state(kept(store, ".state"), state) && adopt(store, state);
}

bool store_commit(EditStore *store, EditState state, const char *seen)
{
    if (store->state.base && !str_equal(store->state.base, state.base)) {
        unlink(kept(store, ".previous"));
        if (link(kept(store, ".state"), kept(store, ".previous")) != 0 &&
            !write_state(kept(store, ".previous"), store->state))
            return false;
    }
    if (!folder_make(path_folder(store->path)) ||
        !file_write(kept(store, ".next-text"), bytes_of(state.text)) ||
        !write_state(kept(store, ".next-state"), state))
        return false;
    if (!str_equal(file_text(store->path), seen))
        return fail("%s was saved just as cuninja was updating it", store->path) ||
               hint("nothing is lost: build again");
    return file_rename(kept(store, ".next-text"), store->path) && settle(store) && adopt(store, state);
}

bool store_was_base(const EditStore *store, const char *compiled)
{
    return str_equal(file_text(path_with_extension(store->path, ".base")), hash_bytes(bytes_of(compiled)));
}

const char *store_previous_base(const EditStore *store)
{
    return read_state(kept(store, ".previous")).base;
}

bool store_save_copy(const EditStore *store, const char *text, const char **copy)
{
    *copy = str_format("%s/saved/%s", store->layout->state,
                       path_with_extension(layout_from_build(store->layout, store->path),
                                           str_format(".%.8s.ptx", hash_name(text))));
    return file_update(*copy, bytes_of(text));
}
