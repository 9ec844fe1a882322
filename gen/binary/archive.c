#include "binary/archive.h"

#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "binary/elf.h"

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

bool link_input_read(const char *path, LinkInput *input)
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
        Member member = {.content = binary_slice(file, at, size)};
        if (member.content.size != size)
            return fail("the archive %s is cut short", path);
        at += size + size % 2;
        if (str_equal(field, "//"))
            long_names = member.content;
        if (is_table)
            continue;
        const char *name = member_name(field, long_names);
        member.label = str_format("%s(%s)", path, name);
        if (input->is_thin) {
            member.path = name;
            if (*name != '/')
                member.path = str_format("%s/%s", path_folder(path), name);
            if (!file_read(member.path, &member.content))
                return fail_system("cannot read %s, a member of the thin archive %s", member.path, path);
        }
        PUSH(&input->members, member);
    }
    return true;
}
