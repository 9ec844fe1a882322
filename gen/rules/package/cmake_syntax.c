// Text as CMake reads it.
#include "rules/package/consumer.h"

const char *cmake_quote(const char *text)
{
    return str_format("\"%s\"", str_replace(str_replace(str_escape(text, "\\\"$;"), PREFIX_MARK, "${prefix}"),
                                            LIBDIR_MARK, "${libdir}"));
}

const char *cmake_list(StrList items)
{
    StrList quoted = {0};
    EACH (item, items)
        ADD(&quoted, cmake_quote(*item));
    return list_join(quoted, " ");
}
