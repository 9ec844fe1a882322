#include "fuzz.h"

#include "model/project/document.h"
#include "model/project/project.h"

#include <string.h>

// An input must run no command, and its globs must stay in the working folder.
static bool is_harmless(const cJSON *value)
{
    const char *text = cJSON_IsString(value) ? value->valuestring : "";
    if (*text == '/' || strstr(text, "..") || strstr(text, "}/") || strstr(text, "}.") ||
        strstr(text, ".$") ||
        str_among(str_or(value->string, "-"), "command cmake_packages pkg_config projects python"))
        return false;
    for (const cJSON *child = value->child; child; child = child->next)
        if (!is_harmless(child))
            return false;
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const Bytes text = fuzz_begin(data, size);
    const Layout layout = layout_for_build(".", "build");
    Document document;
    Project project;
    Scope scope = {&document, &layout, cJSON_CreateObject(), .cuda = "13.0.1"};
    const bool ok = document_parse("cuninja.json", text, &document) && document_validate(&document) &&
                    (!is_harmless(document.root) || (scope_declare(&scope, NULL, (StrList){0}) &&
                                                     project_resolve(&scope, NULL, (StrList){0}, &project)));
    // Every refusal names its place.
    fuzz_require(ok || str_starts(error_text(), "cuninja.json:"));
    return 0;
}
