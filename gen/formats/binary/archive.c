#include "formats/binary/archive.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "formats/binary/elf.h"

#include <ar.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define THIN_MAGIC "!<thin>\n"
#define TEXT(header, field) str_trim(str_copy((header)->field, sizeof((header)->field)))

static const char *member_name(const char *field, Bytes long_names)
{
    if (field[0] == '/' && isdigit((unsigned char)field[1])) {
        const size_t offset = strtoul(field + 1, NULL, 10);
        Bytes rest = binary_slice(long_names, offset, long_names.size - offset);
        const char *end = memchr(rest.data, '\n', rest.size);
        if (end)
            rest.size = (size_t)(end - rest.data);
        field = str_copy(rest.data, rest.size);
    }
    if (str_ends(field, "/"))
        return str_copy(field, strlen(field) - 1);
    return field;
}

static bool read_input(const char *path, size_t depth, LinkInput *input);

// The member may be an archive itself. GNU ar then names that once for each object in it.
static bool add_thin_member(const char *archive, const char *name, size_t depth, LinkInput *input)
{
    enum { DEEPEST = 8 };
    const char *path = name;
    if (*name != '/')
        path = str_format("%s/%s", path_folder(archive), name);
    if (input->files.count && str_equal(LAST(input->files), path))
        return true;
    if (depth == DEEPEST)
        return fail("the thin archive %s holds itself, or too many others", archive);
    if (!file_exists(path))
        return fail_system("cannot read %s, a member of the thin archive %s", path, archive);
    LinkInput inner;
    if (!read_input(path, depth + 1, &inner))
        return false;
    list_extend(&input->files, inner.files);
    ADD(&input->files, path);
    EACH (member, inner.members) {
        // `inner` calls itself by its path.
        const char *label = str_format("%s(%s%s)", archive, name, member->label + strlen(path));
        PUSH(&input->members, {label, member->path, member->content});
    }
    return true;
}

static bool read_input(const char *path, size_t depth, LinkInput *input)
{
    Bytes file;
    if (!file_load(path, &file))
        return false;
    *input = (LinkInput){.is_thin = bytes_start(file, THIN_MAGIC)};
    if (!input->is_thin && !bytes_start(file, ARMAG)) {
        PUSH(&input->members, {path, path, file});
        return true;
    }
    Bytes long_names = {"", 0};
    for (size_t at = SARMAG; at + sizeof(struct ar_hdr) <= file.size;) {
        const struct ar_hdr *header = (const struct ar_hdr *)(file.data + at);
        const char *field = TEXT(header, ar_name);
        const bool is_table = str_among(field, "/ // /SYM64/");
        size_t size = 0;
        if (is_table || !input->is_thin)
            size = strtoul(TEXT(header, ar_size), NULL, 10);
        at += sizeof *header;
        Member member = {.path = path, .content = binary_slice(file, at, size)};
        if (member.content.size != size)
            return fail("the archive %s is cut short", path);
        at += size + size % 2;
        if (str_equal(field, "//"))
            long_names = member.content;
        if (is_table)
            continue;
        const char *name = member_name(field, long_names);
        member.label = str_format("%s(%s)", path, name);
        if (!input->is_thin)
            PUSH(&input->members, member);
        else if (!add_thin_member(path, name, depth, input))
            return false;
    }
    return true;
}

bool link_input_read(const char *path, LinkInput *input)
{
    return read_input(path, 0, input);
}
