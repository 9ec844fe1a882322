#include "inspect/diff/repeats.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "formats/binary/demangle.h"
#include "inspect/diff/binary.h"

#include <stdlib.h>
#include <string.h>

typedef VEC(const ReportRow *) Copies;

// Two static kernels of one name need not be copies of each other.
static const char *kernel_key(const ReportRow *row)
{
    return str_format("%s %s %zu", symbol_without_module(row->symbol), row->arch,
                      row->now[USAGE_INSTRUCTIONS]);
}

// A fatbin fills a cubin up with zeros.
static const char *cubin_key(Bytes cubin)
{
    while (cubin.size && !cubin.data[cubin.size - 1])
        cubin.size--;
    return hash_bytes(cubin);
}

static Map copies_by_kernel(ReportRows all)
{
    Map groups = {0};
    EACH (row, all) {
        if (!map_get(&groups, kernel_key(row)))
            map_put(&groups, kernel_key(row), NEW(Copies));
        Copies *copies = map_get(&groups, kernel_key(row));
        PUSH(copies, row);
    }
    return groups;
}

typedef struct {
    const char *name;
    Map counts; // of its cubins, by their keys
    Map *keys;  // of the build's cubins, by path
} HeldCubins;

static size_t *count_of(HeldCubins *held, const char *key)
{
    if (!map_get(&held->counts, key))
        map_put(&held->counts, key, NEW(size_t));
    return map_get(&held->counts, key);
}

static const char *key_of(const HeldCubins *held, const ReportRow *row)
{
    Bytes content = {"", 0};
    if (!map_get(held->keys, row->cubin))
        map_put(held->keys, row->cubin, file_read(row->cubin, &content) ? cubin_key(content) : "");
    return map_get(held->keys, row->cubin);
}

// Two sources can give the same cubin, and the binary may have only one of them.
static RepeatedKernel repeat_of(HeldCubins *held, const Copies *copies)
{
    const ReportRow *first = copies->items[0];
    RepeatedKernel repeat = {held->name, first->arch, .name = first->name};
    StrList taken = {0};
    size_t largest = 0;
    EACH (copy, *copies) {
        const char *key = key_of(held, *copy);
        size_t times = 0;
        EACH (each, taken)
            times += str_equal(*each, key);
        if (times >= *count_of(held, key))
            continue;
        ADD(&taken, key);
        ADD(&repeat.sources, (*copy)->source);
        repeat.extra_bytes += (*copy)->now[USAGE_BYTES];
        if ((*copy)->now[USAGE_BYTES] > largest)
            largest = (*copy)->now[USAGE_BYTES];
    }
    repeat.extra_bytes -= largest;
    return repeat;
}

static int compare_repeats(const void *left, const void *right)
{
    const RepeatedKernel *a = left;
    const RepeatedKernel *b = right;
    if (!str_equal(a->binary, b->binary))
        return strcmp(a->binary, b->binary);
    if (a->extra_bytes != b->extra_bytes)
        return a->extra_bytes > b->extra_bytes ? -1 : 1;
    return strcmp(str_concat(a->name, a->arch), str_concat(b->name, b->arch));
}

static void add_repeats(HeldCubins *held, ReportRows shown, const Map *groups, RepeatedKernels *repeats)
{
    Map known = {0};
    EACH (row, shown) {
        const Copies *copies = map_get(groups, kernel_key(row));
        if (copies->count < 2 || !*count_of(held, key_of(held, row)))
            continue;
        const RepeatedKernel repeat = repeat_of(held, copies);
        if (repeat.sources.count < 2)
            continue;
        ADD(&row->repeated_in, held->name);
        if (map_add(&known, kernel_key(row)))
            PUSH(repeats, repeat);
    }
}

RepeatedKernels repeats_find(ReportRows shown, ReportRows all, StrList binaries)
{
    RepeatedKernels repeats = {0};
    const Map groups = copies_by_kernel(all);
    Map keys = {0};
    // Reading the binaries takes long.
    if (groups.count == all.count)
        return repeats;
    EACH (path, binaries) {
        BinaryCubins cubins = {0};
        HeldCubins held = {path_local(path_cwd(), *path), .keys = &keys};
        if (!binary_cubins(*path, &cubins))
            note("cannot look for repeated kernels in %s: its cubins are compressed, and cuobjdump does not "
                 "unpack them",
                 held.name);
        EACH (cubin, cubins)
            ++*count_of(&held, cubin_key(*cubin));
        add_repeats(&held, shown, &groups, &repeats);
    }
    if (repeats.count)
        qsort(repeats.items, repeats.count, sizeof *repeats.items, compare_repeats);
    return repeats;
}

const char *repeats_table(RepeatedKernels repeats, size_t width)
{
    enum { NAME_COLUMN = 33, NARROWEST_NAME = 20, MOST_SOURCES = 4 };
    StrList names = {0};
    EACH (repeat, repeats)
        ADD(&names, repeat->name);
    if (width)
        names =
            short_names(names, width > NAME_COLUMN + NARROWEST_NAME ? width - NAME_COLUMN : NARROWEST_NAME);
    Buffer out = {0};
    EACH (name, names) {
        const RepeatedKernel *repeat = &repeats.items[name - names.items];
        if (repeat == repeats.items || !str_equal(repeat[-1].binary, repeat->binary))
            buffer_format(
                &out, "\n%s holds these kernels more than once:\n  arch      copies  extra bytes  kernel\n",
                repeat->binary);
        StrList sources =
            list_from(repeat->sources.items,
                      repeat->sources.count < MOST_SOURCES ? repeat->sources.count : MOST_SOURCES);
        if (repeat->sources.count > MOST_SOURCES)
            ADD(&sources, "…");
        buffer_format(&out, "  %-8s  %6zu  %11zu  %s\n            [%s]\n", repeat->arch,
                      repeat->sources.count, repeat->extra_bytes, *name, list_join(sources, ", "));
    }
    return buffer_text(&out);
}
