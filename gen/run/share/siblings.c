#include "run/share/siblings.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "run/share/groups.h"
#include "run/share/source_head.h"
#include "run/warm/protocol.h"

#include <sys/param.h>

#define SOURCES "sources"

static const char *head_hash(const char *source)
{
    Bytes text;
    if (!file_info(source).is_regular || file_info(source).size > SHARED_SOURCE_ROOM ||
        !file_read(source, &text))
        return NULL;
    const SourceHead head = source_head_read(text);
    const SharePoints points = source_head_points(&head, bytes_of(""), source);
    return LAST(points).hash;
}

size_t siblings_to_come(const char *source)
{
    enum { READ_FOR_EACH = 4 };
    const size_t cores = processor_count();
    const size_t enough = MAX(MANY_SIBLINGS, cores + cores / 4);
    const char *own = head_hash(source);
    const StrList names = folder_names(path_folder(source));
    size_t read = 0;
    size_t alike = 0;
    EACH (name, names) {
        if (!own || read == READ_FOR_EACH * enough || alike == enough)
            break;
        if (!str_equal(path_extension(*name), path_extension(source)) || str_equal(*name, path_name(source)))
            continue;
        read++;
        alike += str_equal(head_hash(path_join(path_folder(source), *name)), own);
    }
    return cores <= FEW_CORES || alike == enough ? alike : 0;
}

void siblings_note(const SharedBuild *build, const char *source)
{
    if (!siblings_are_compiled(build))
        (void)file_write(str_format("%s/" SOURCES "/%s", build->folder, hash_name(source)), bytes_of(""));
}

bool siblings_are_compiled(const SharedBuild *build)
{
    return folder_names(path_join(build->folder, SOURCES)).count > 1;
}
