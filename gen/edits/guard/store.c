#include "edits/guard/store.h"

#include "base/arena.h"
#include "base/deflate.h"
#include "base/diag.h"
#include "base/exchange.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "edits/guard/history.h"
#include "formats/ptx/token.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The fields follow, each ended by a NUL. An empty `written` or `text` equals the field before it.
#define FORMAT_LINE "cuninja-edit-state 1\n"

// For a file with no edit and no pin: the size of the base, a line break, and the base in zlib's format.
#define PACKED_FORMAT_LINE "cuninja-edit-state 2\n"

static const char *kept(const EditStore *store, const char *extension)
{
    return str_format("%s/edits/%s%s", store->layout->state, layout_step_id(store->layout, store->path),
                      extension);
}

static EditState unpack_state(Bytes file)
{
    line_next(&file);
    const size_t size = strtoul(line_next(&file).data, NULL, 10);
    const char *base = text_inflate(file, size);
    return base ? (EditState){base, base, base, ""} : (EditState){0};
}

static bool pack_state(const char *path, const char *base)
{
    const Bytes packed = text_deflate(bytes_of(base));
    if (!packed.size)
        return fail("cannot compress %s", path);
    Buffer file = {0};
    buffer_format(&file, PACKED_FORMAT_LINE "%zu\n", strlen(base));
    buffer_add_bytes(&file, packed.data, packed.size);
    return file_replace(path, buffer_bytes(&file));
}

static EditState read_state(const char *path)
{
    Bytes file;
    StrList fields = {0};
    if (!file_read(path, &file))
        return (EditState){0};
    if (bytes_start(file, PACKED_FORMAT_LINE))
        return unpack_state(file);
    if (!bytes_start(file, FORMAT_LINE))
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

static bool write_state(const EditStore *store, const char *extension, EditState state)
{
    const char *path = kept(store, extension);
    const bool is_untouched =
        !*state.checked && str_equal(state.base, state.written) && str_equal(state.base, state.text);
    // The nvcc wrapper's folder is large, and nearly all of its files are never edited.
    if (is_untouched && store->layout->kind.lies_in_users_tree)
        return pack_state(path, state.base);
    Buffer file = {0};
    const StrList fields =
        LIST(state.checked, state.base, str_equal(state.written, state.base) ? "" : state.written,
             str_equal(state.text, state.written) ? "" : state.text);
    buffer_add(&file, FORMAT_LINE);
    EACH (field, fields)
        buffer_add_bytes(&file, *field, strlen(*field) + 1);
    return file_replace(path, buffer_bytes(&file));
}

static bool finish_commit(const EditStore *store)
{
    return file_rename(kept(store, ".next-state"), kept(store, ".state"));
}

// The state goes first: without a next text beside it, it would belong to the editable file.
static bool undo_commit(const EditStore *store)
{
    return file_remove(kept(store, ".next-state")) && file_remove(kept(store, ".next-text"));
}

// A commit writes the next text and the next state, exchanges the text with the editable file, removes what
// that has displaced, and renames the state.
static bool recover(const EditStore *store)
{
    const char *next_text = kept(store, ".next-text");
    if (!file_exists(kept(store, ".next-state")))
        return undo_commit(store);
    if (!file_exists(next_text))
        return finish_commit(store);
    const char *planned = read_state(kept(store, ".next-state")).text;
    const char *displaced = file_text(next_text);
    if (!planned || !displaced || str_equal(displaced, planned))
        return undo_commit(store);
    // Nobody has looked at the displaced file, which may be a save.
    if (*displaced && !store_save_copy(store, displaced))
        return false;
    if (str_equal(file_text(store->path), planned))
        return file_remove(kept(store, ".next-state")) && file_rename(next_text, store->path);
    return *displaced ? file_remove(next_text) && finish_commit(store) : undo_commit(store);
}

static bool holds_edit(EditState state)
{
    return state.base && !str_equal(state.base, state.text);
}

// An edit cannot be made again, so its state is kept twice, and either file restores the other.
static bool keep_spare(const EditStore *store)
{
    const char *spare = kept(store, ".spare");
    Bytes state;
    if (!holds_edit(store->state))
        return file_remove(spare);
    return file_load(kept(store, ".state"), &state) && file_update(spare, state);
}

static bool restore_from_spare(EditStore *store)
{
    store->state = read_state(kept(store, ".spare"));
    return !store->state.base || write_state(store, ".state", store->state);
}

bool store_open(const Layout *layout, const char *path, EditStore *store)
{
    *store = (EditStore){.layout = layout, .path = path};
    store->lock = file_lock(kept(store, ".lock"));
    if (store->lock < 0 || !recover(store))
        return false;
    store->state = read_state(kept(store, ".state"));
    return store->state.base || restore_from_spare(store);
}

bool store_has_base(const Layout *layout, const char *path)
{
    EditStore store;
    const bool is_open = store_open(layout, path, &store);
    store_close(&store);
    return is_open && store.state.base;
}

void store_close(const EditStore *store)
{
    close(store->lock);
}

const char *store_base_path(const char *path)
{
    return path_with_extension(path, ".base");
}

bool store_mend(const EditStore *store)
{
    const char *base = store->state.base;
    return !base || (file_update(store_base_path(store->path), bytes_of(hash_bytes(bytes_of(base)))) &&
                     keep_spare(store));
}

static bool adopt(EditStore *store, EditState state)
{
    store->state = state;
    return store_mend(store);
}

// The items that go as a pin comes, changes or goes.
static void add_replaced_by_pins(PtxHistory *history, const EditStore *store, const char *next_written)
{
    const PtxModule *written = ptx_parse(store->path, store->state.written);
    const PtxModule *next = ptx_parse(store->path, next_written);
    if (!written || !next)
        return;
    EACH (item, written->items) {
        const PtxItem *successor = ptx_find(next, item->key);
        if (successor && !tokens_equal(item->text, successor->text))
            history_add_replaced(history, item);
    }
}

// An editor may hold the outgoing text for any length of time.
static bool add_to_history(const EditStore *store, EditState next)
{
    const EditState *old = &store->state;
    if (!old->base || str_equal(old->written, next.written))
        return true;
    PtxHistory history = history_read(store_history_path(store));
    const PtxModule *base = str_equal(old->base, next.base) ? NULL : ptx_parse(store->path, old->base);
    if (base)
        history_add_version(&history, base);
    else
        history_add_pin_change(&history, next.base);
    if (!str_equal(old->written, old->base) || !str_equal(next.written, next.base))
        add_replaced_by_pins(&history, store, next.written);
    return history_write(&history);
}

bool store_remember(EditStore *store, EditState state)
{
    return add_to_history(store, state) && write_state(store, ".state", state) && adopt(store, state);
}

const char *store_copy_name(const char *text)
{
    return str_format("%.8s", hash_name(text));
}

static const char *named_copy_path(const EditStore *store, const char *name)
{
    const char *path = layout_from_build(store->layout, store->path);
    return str_format("%s/saved/%s", store->layout->state,
                      path_with_extension(path, str_format(".%s.ptx", name)));
}

static const char *copy_path(const EditStore *store, const char *text)
{
    return named_copy_path(store, store_copy_name(text));
}

const char *store_saved_text(const EditStore *store, const char *name)
{
    const char *text = file_text(named_copy_path(store, name));
    return text && str_equal(store_copy_name(text), name) ? text : NULL;
}

static bool has_spare(const Layout *layout, const char *path)
{
    return file_exists(kept(&(EditStore){.layout = layout, .path = path}, ".spare"));
}

bool store_is_pristine(const Layout *layout, const char *path)
{
    if (has_spare(layout, path))
        return false;
    ArenaMark *mark = arena_mark();
    Bytes file;
    const bool is_base = file_read(path, &file)
                             ? str_equal(file_text(store_base_path(path)), hash_bytes(file))
                             : errno == ENOENT;
    arena_release(mark);
    return is_base;
}

// A commit writes the file before it records the base.
bool store_seems_pristine(const Layout *layout, const char *path)
{
    return !has_spare(layout, path) && file_info(path).changed < file_info(store_base_path(path)).changed;
}

// What takes the place of an edited file must be on the disk first, and so must the copy of the edit.
static bool secure(const EditStore *store, const char *seen)
{
    const StrList paths = LIST(copy_path(store, seen), copy_path(store, str_or(store->state.text, seen)),
                               kept(store, ".next-text"), kept(store, ".next-state"));
    EACH (path, paths)
        if (file_exists(*path) && !file_sync(*path))
            return false;
    return true;
}

const char *store_history_path(const EditStore *store)
{
    return kept(store, ".history");
}

bool store_commit(EditStore *store, EditState state, const char *seen)
{
    if (store->state.base && !str_equal(store->state.base, state.base)) {
        if (!file_remove(kept(store, ".previous")))
            return false;
        if (link(kept(store, ".state"), kept(store, ".previous")) != 0 &&
            !write_state(store, ".previous", store->state))
            return false;
    }
    if (!add_to_history(store, state) || !folder_make(path_folder(store->path)) ||
        !file_write(kept(store, ".next-text"), bytes_of(state.text)) ||
        !write_state(store, ".next-state", state))
        return false;
    if (seen && !str_equal(seen, store->state.base) && !secure(store, seen))
        return false;
    const ExchangeResult result =
        file_exchange_if_holds(kept(store, ".next-text"), store->path, bytes_of(str_or(seen, "")));
    if (result != EXCHANGE_OVERTAKEN)
        return result == EXCHANGE_DONE && finish_commit(store) && adopt(store, state);
    store->was_overtaken = true;
    if (!undo_commit(store))
        return false;
    return fail("%s was saved just as cuninja was updating it, or is open for writing", store->path) ||
           hint("nothing is lost: try again once the save is done");
}

bool store_was_base(const EditStore *store, const char *text)
{
    return str_equal(file_text(store_base_path(store->path)), hash_bytes(bytes_of(text)));
}

const char *store_previous_base(const EditStore *store)
{
    return read_state(kept(store, ".previous")).base;
}

const char *store_save_copy(const EditStore *store, const char *text)
{
    const char *copy = copy_path(store, text);
    return file_update(copy, bytes_of(text)) ? copy : NULL;
}
