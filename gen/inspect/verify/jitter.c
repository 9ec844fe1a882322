#include "inspect/verify/jitter.h"

#include "edits/changes/extract.h"
#include "formats/ptx/statements.h"
#include "formats/ptx/token.h"

// Up to 4 µs, from a hash of the clock and the warp.
static const char delay[] = " { .reg .b32 %cuninja_time, %cuninja_warp;"
                            " mov.u32 %cuninja_time, %clock; mov.u32 %cuninja_warp, %warpid;"
                            " mad.lo.u32 %cuninja_time, %cuninja_warp, 40503, %cuninja_time;"
                            " mul.lo.u32 %cuninja_time, %cuninja_time, 2654435761;"
                            " shr.u32 %cuninja_time, %cuninja_time, 20; nanosleep.u32 %cuninja_time; }";

static bool is_barrier(RawStatement statement)
{
    return statement.kind == STATEMENT_INSTRUCTION && opcode_among(statement.opcode, "bar barrier");
}

// A letter for each barrier, and for each run of loads or of stores.
static const char *barrier_pattern(const KernelCode *code)
{
    Buffer pattern = {0};
    EACH (item, code->reached) {
        Bytes rest = (*item)->kind == ITEM_FUNCTION ? function_body((*item)->text) : (Bytes){"", 0};
        for (RawStatement next = piece_next(&rest); next.text.size; next = piece_next(&rest)) {
            const bool is_access = opcode_among(next.opcode, "ld st atom red ldmatrix stmatrix cp") &&
                                   !bytes_contain(next.opcode, ".param") &&
                                   !bytes_contain(next.opcode, ".const");
            const char kind = opcode_among(next.opcode, "ld ldmatrix") ? 'L' : 'S';
            if (is_barrier(next))
                buffer_add_char(&pattern, bytes_contain(next.opcode, ".warp") ? 'W' : 'B');
            else if (is_access && (!pattern.size || pattern.data[pattern.size - 1] != kind))
                buffer_add_char(&pattern, kind);
        }
    }
    return buffer_text(&pattern);
}

bool barriers_differ(const KernelCode *a, const KernelCode *b)
{
    const char *first = barrier_pattern(a);
    const char *second = barrier_pattern(b);
    return !str_equal(first, second) && bytes_contain(bytes_of(str_concat(first, second)), "B");
}

const char *with_jitter(Bytes function)
{
    Buffer out = {0};
    Bytes rest = function;
    while (rest.size && !bytes_are(token_next(&rest), "{"))
        continue;
    buffer_add_bytes(&out, function.data, (size_t)(rest.data - function.data));
    buffer_add(&out, delay);
    const char *copied = rest.data;
    for (RawStatement next = piece_next(&rest); next.text.size; next = piece_next(&rest))
        if (is_barrier(next) && !bytes_contain(next.opcode, ".warp")) {
            buffer_add_bytes(&out, copied, (size_t)(rest.data - copied));
            buffer_add(&out, delay);
            copied = rest.data;
        }
    buffer_add_bytes(&out, copied, (size_t)(function.data + function.size - copied));
    return buffer_text(&out);
}

const char *kernel_with_jitter(const KernelCode *code)
{
    PtxItems kernel = {0};
    PUSH(&kernel, code->reached.items[0]);
    const PtxModule *own = code->images.items[0]->module;
    const PtxModule *part = ptx_parse(own->path, ptx_extract(own, kernel, false));
    Buffer out = {0};
    for (size_t i = 0; part && i < part->items.count; i++) {
        const PtxItem *item = &part->items.items[i];
        const Bytes text = item->kind == ITEM_FUNCTION ? bytes_of(with_jitter(item->text)) : item->text;
        buffer_add_bytes(&out, item->lead.data, item->lead.size);
        buffer_add_bytes(&out, text.data, text.size);
    }
    return buffer_text(&out);
}
