// The tools act on the source's name: cicc and cudafe++ know its own declarations by it, and the preprocessor
// its folder. So one that serves several sources starts on aliases, and each fork writes its names over them
// in memory.
#include "run/warm/preload/preload.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_PLACES = 256 };

static char *places[MOST_PLACES];
static size_t place_count;

// Other text that holds an alias is a copy of the input. If it should reach an output, the step sees that.
static void find_in(Mapping mapping)
{
    const char *to = mapping.to;
    const size_t size = strlen(NAME_ALIAS_START);
    for (char *at = mapping.from; (at = memmem(at, (size_t)(to - at), NAME_ALIAS_START, size)); at += size) {
        if (to - at <= NAME_ALIAS_SIZE || strnlen(at, NAME_ALIAS_SIZE + 1) != NAME_ALIAS_SIZE ||
            strspn(at + size + 1, "_") != NAME_ALIAS_SIZE - size - 1)
            continue;
        if (place_count == MOST_PLACES)
            give_up(EXIT_DOUBT, "it", "keeps too many copies of the source's name");
        places[place_count++] = at;
    }
}

void aliases_find(void)
{
    each_private_mapping(find_in);
}

void aliases_resolve(void)
{
    const int descriptor = openat(AT_FDCWD, FILES_PATH NAMES_FILE, O_RDONLY | O_CLOEXEC);
    for (size_t i = 0; i < place_count; i++) {
        const off_t index = places[i][strlen(NAME_ALIAS_START)] - '0';
        if (pread(descriptor, places[i], NAME_ALIAS_SIZE, index * NAME_ALIAS_SIZE) != NAME_ALIAS_SIZE)
            give_up(EXIT_DOUBT, "the source's names", "cannot be read");
    }
    close(descriptor);
}
