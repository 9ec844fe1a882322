#include "inspect/timing/launches.h"

#include "base/map.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool take_text(Bytes *rest, const char *text)
{
    if (!bytes_start(*rest, text))
        return false;
    rest->data += strlen(text);
    rest->size -= strlen(text);
    return true;
}

static bool take_number(Bytes *rest, uint64_t *number)
{
    const size_t before = rest->size;
    for (*number = 0; rest->size && isdigit((unsigned char)*rest->data); rest->data++, rest->size--)
        *number = *number * 10 + (uint64_t)(*rest->data - '0');
    return rest->size < before;
}

static bool take_field(Bytes *rest, const char *before, uint32_t *field)
{
    uint64_t number = 0;
    if (!take_text(rest, before) || !take_number(rest, &number))
        return false;
    *field = (uint32_t)number;
    return true;
}

static bool take_dim3(Bytes *rest, Dim3 *size)
{
    return take_field(rest, " (", &size->x) && take_field(rest, ",", &size->y) &&
           take_field(rest, ",", &size->z) && take_text(rest, ")");
}

static void add_launch(Recording *recording, const char *kernel, Bytes fields)
{
    Launch launch = {.name = kernel, .number = recording->launches.count};
    const bool is_whole = kernel && take_number(&fields, &launch.start) && take_text(&fields, " ") &&
                          take_number(&fields, &launch.end) && take_field(&fields, " ", &launch.registers) &&
                          take_dim3(&fields, &launch.grid) && take_dim3(&fields, &launch.block);
    uint32_t process = 0;
    uint32_t stream = 0;
    if (take_field(&fields, " ", &process) && take_field(&fields, " ", &stream))
        launch.stream = (uint64_t)process << 32 | stream;
    if (!is_whole)
        recording->dropped++;
    else if (!launch.start || launch.end < launch.start)
        recording->untimed++;
    else
        PUSH(&recording->launches, launch);
}

static int by_stream(const void *a, const void *b)
{
    const Launch *first = a;
    const Launch *second = b;
    if (first->stream != second->stream)
        return first->stream < second->stream ? -1 : 1;
    return launch_order(first, second);
}

static void leave_out_waiting(Launches launches)
{
    if (launches.count)
        qsort(launches.items, launches.count, sizeof *launches.items, by_stream);
    uint64_t stream = 0;
    uint64_t busy_until = 0;
    EACH (launch, launches) {
        if (!launch->stream || launch->stream != stream)
            busy_until = 0;
        stream = launch->stream;
        // One that ends first has not waited.
        if (launch->end <= busy_until)
            continue;
        if (launch->start < busy_until)
            launch->start = busy_until;
        busy_until = launch->end;
    }
}

int launch_order(const Launch *first, const Launch *second)
{
    if (first->start != second->start)
        return first->start < second->start ? -1 : 1;
    return (first->number > second->number) - (first->number < second->number);
}

// One copy of each text.
static const char *shared_copy(Map *copies, Bytes text)
{
    const char *copy = map_get_bytes(copies, text);
    if (!copy) {
        copy = str_copy(text.data, text.size);
        map_put(copies, copy, copy);
    }
    return copy;
}

Recording recording_parse(Bytes text)
{
    Recording recording = {0};
    Map copies = {0};
    const char *kernel = NULL;
    while (text.size) {
        Bytes line = line_trim(line_next(&text));
        uint64_t count = 0;
        if (take_text(&line, "launch ")) {
            add_launch(&recording, kernel, line);
        } else if (take_text(&line, "kernel ")) {
            kernel = shared_copy(&copies, line);
        } else if (take_text(&line, "module ")) {
            list_add_unique(&recording.modules, shared_copy(&copies, line));
        } else if (take_text(&line, "cupti ")) {
            list_add_unique(&recording.libraries, shared_copy(&copies, line));
        } else if (take_text(&line, "refused ")) {
            list_add_unique(&recording.refusals, shared_copy(&copies, line));
        } else if (take_text(&line, "start ")) {
            recording.started++;
        } else if (take_text(&line, "swapped ")) {
            list_add_unique(&recording.swapped, shared_copy(&copies, line));
        } else if (take_text(&line, "dropped ") && take_number(&line, &count)) {
            recording.dropped += count;
        } else if (bytes_are(line, "launches-kernels")) {
            recording.launches_kernels = true;
        } else if (bytes_are(line, "launches-graphs")) {
            recording.launches_graphs = true;
        } else if (bytes_are(line, "end")) {
            recording.ended++;
        }
    }
    leave_out_waiting(recording.launches);
    return recording;
}

bool dim3_equal(Dim3 a, Dim3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}
