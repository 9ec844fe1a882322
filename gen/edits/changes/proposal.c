#include "edits/changes/proposal.h"

#include "formats/ptx/marks.h"
#include "formats/ptx/token.h"

#include <string.h>

#define OPENING "<<<<<<< proposal: "
#define ENDING ". Check your edit, then delete this line."

const char *with_proposal_marker(const char *function, const char *reason)
{
    Bytes body = bytes_of(function);
    Bytes token = token_next(&body);
    while (token.size && *token.data != '{')
        token = token_next(&body);
    return str_format("%.*s\n" OPENING "%s" ENDING "%s%s", (int)(body.data - function), function, reason,
                      *body.data == '\n' ? "" : "\n", body.data);
}

const char *without_proposal_markers(Bytes text)
{
    Buffer kept = {0};
    while (text.size) {
        const Bytes line = line_next(&text);
        if (!bytes_start(line_trim(line), OPENING))
            buffer_add_bytes(&kept, line.data, line.size);
    }
    return buffer_text(&kept);
}

const char *proposal_reason(Bytes function)
{
    const char *marker = conflict_marker(function);
    if (!marker || conflict_marker(bytes_of(without_proposal_markers(function))))
        return NULL;
    return str_replace(str_copy(marker, strcspn(marker, "\n")) + strlen(OPENING), ENDING, "");
}
