// The memory that the tool writes to, and shares with its forks until then.
#include "run/warm/preload/preload.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { MAPS_SIZE = 256 * 1024 };

void each_private_mapping(void (*visit)(Mapping mapping))
{
    // Not on the heap, which is among them.
    static char maps[MAPS_SIZE];
    const int descriptor = openat(AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC);
    size_t size = 0;
    ssize_t count = 0;
    while ((count = read(descriptor, maps + size, sizeof maps - 1 - size)) > 0)
        size += (size_t)count;
    if (count < 0 || size == sizeof maps - 1 || close(descriptor) != 0)
        give_up(EXIT_DOUBT, "its memory", "cannot be listed");
    for (char *line = maps, *end = NULL; (end = memchr(line, '\n', (size_t)(maps + size - line)));
         line = end + 1) {
        void *from = NULL;
        void *to = NULL;
        char access[sizeof "rw-p"] = "";
        int name = 0;
        *end = '\0';
        if (sscanf(line, "%p-%p %4s %*s %*s %*s %n", &from, &to, access, &name) == 3 &&
            strcmp(access, "rw-p") == 0)
            visit((Mapping){from, to, line + name});
    }
}
