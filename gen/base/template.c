#include "base/template.h"

#include <string.h>

#define INCLUDE_TEMPLATE(name, file)                                                                         \
    __asm__(".pushsection .rodata\n.globl template_" #name "\ntemplate_" #name ":\n"                         \
            ".incbin \"templates/" file "\"\n.byte 0\n.popsection\n");
TEMPLATES(INCLUDE_TEMPLATE)

const char *template_fill(const char *text, StrList pairs)
{
    Buffer filled = {0};
    for (const char *open = strstr(text, "{{"); open; open = strstr(text, "{{")) {
        const Bytes name = {open + 2, strcspn(open + 2, "}")};
        buffer_add_bytes(&filled, text, (size_t)(open - text));
        for (size_t i = 0; i + 1 < pairs.count; i += 2)
            if (bytes_are(name, pairs.items[i]))
                buffer_add(&filled, pairs.items[i + 1]);
        text = name.data + name.size + 2;
    }
    buffer_add(&filled, text);
    return buffer_text(&filled);
}
