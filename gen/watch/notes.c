#include "watch/notes.h"

#include "base/diag.h"
#include "base/file.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int notes_create(void)
{
    const int notes = memfd_create("notes", MFD_CLOEXEC);
    if (notes < 0)
        fail_system("cannot make room for notes");
    return notes;
}

Map notes_read(int notes)
{
    Map map = {0};
    Bytes text;
    if (lseek(notes, 0, SEEK_SET) != 0 || !file_read_descriptor(notes, &text))
        return map;
    const char *end = text.data + text.size;
    for (const char *key = text.data; key < end;) {
        const char *value = key + strlen(key) + 1;
        if (value >= end)
            break;
        map_put(&map, key, value);
        key = value + strlen(value) + 1;
    }
    return map;
}

bool notes_write(int notes, const Map *map)
{
    Buffer text = {0};
    for (size_t i = 0; i < map->capacity; i++) {
        const MapSlot slot = map->slots[i];
        if (!slot.key)
            continue;
        buffer_add_bytes(&text, slot.key, strlen(slot.key) + 1);
        buffer_add_bytes(&text, slot.value, strlen(slot.value) + 1);
    }
    if (ftruncate(notes, 0) != 0 || pwrite(notes, buffer_text(&text), text.size, 0) != (ssize_t)text.size)
        return fail_system("cannot keep notes for the next build");
    return true;
}
