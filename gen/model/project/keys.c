#include "model/project/keys.h"

#include "base/json.h"

#define SETTING WITH_SETTINGS
// What only a link reads makes no sense on one source.
#define LINK_SETTING (SETTING & ~IN_SOURCE)
#define LINKED "executable static shared objects python"
#define COMPILED LINKED " ptx cubin fatbin optixir"

const Key description_keys[] = {
    {"name", IN_TOP, SHAPE_STRING, .help = "The project's name; part of each module id"},
    {"version", IN_TOP, SHAPE_STRING, .help = "The project's version, such as 1.4.0"},
    {"options", IN_TOP, SHAPE_SECTION_MAP, "Values that -D sets", .inner = IN_OPTION},
    {"vars", IN_TOP, SHAPE_VARS, "Named strings, lists, command outputs and feature checks", .inner = IN_VAR},
    {"tools", IN_TOP, SHAPE_SECTION, "The programs to build with", .inner = IN_TOOLS},
    {"projects", IN_TOP, SHAPE_SECTION_MAP, "Subprojects, by name", .inner = IN_PROJECT},
    {"cmake_packages", IN_TOP, SHAPE_SECTION_MAP, "Packages for CMake to find; their targets stand in libs",
     .inner = IN_PACKAGE},
    {"defaults", IN_TOP, SHAPE_SECTION, "Settings for every target", .inner = IN_DEFAULTS},
    {"targets", IN_TOP, SHAPE_SECTION_MAP, "What to build, by name", IN_TARGET, .required = true},

    {"path", IN_PROJECT, SHAPE_STRING, "Its folder, or its description", .required = true},
    {"options", IN_PROJECT, SHAPE_SCALAR_MAP, .help = "Values for its options"},
    {"if", IN_PROJECT, SHAPE_CONDITION, .help = "Use the subproject only where this holds"},

    {"version", IN_PACKAGE, SHAPE_SCALAR,
     .help = "The oldest version that will do, or a range such as 1.74...<2"},
    {"components", IN_PACKAGE, SHAPE_STRINGS, .help = "The parts of it that are needed"},
    {"optional", IN_PACKAGE, SHAPE_SWITCH, .help = "It may be missing; ${found.NAME} tells"},
    {"variables", IN_PACKAGE, SHAPE_SCALAR_MAP, .help = "CMake variables to set for the search"},
    {"if", IN_PACKAGE, SHAPE_CONDITION, .help = "Look for the package only where this holds"},

    {"default", IN_OPTION, SHAPE_SCALAR, "The value without -D", .required = true},
    {"choices", IN_OPTION, SHAPE_SCALARS, .help = "The values that it may take"},
    {"help", IN_OPTION, SHAPE_STRING, .help = "What it is for"},

    {"command", IN_VAR, SHAPE_STRING, "A shell command whose output is the value", .required = true},
    {"inputs", IN_VAR, SHAPE_STRINGS, .help = "Files whose change runs the command again"},
    {"always", IN_VAR, SHAPE_BOOL, .help = "Run the command at every build"},
    {"split", IN_VAR, SHAPE_BOOL, .help = "Make a list of the output, at white space"},

    {"compiles", IN_CHECK, SHAPE_STRING, "Source text; the value is whether it compiles, and with libs links",
     .required = true},

    {"nvcc", IN_TOOLS, SHAPE_STRING, .help = "The CUDA compiler, which must be nvcc"},
    {"cc", IN_TOOLS, SHAPE_STRING, .help = "The C compiler"},
    {"cxx", IN_TOOLS, SHAPE_STRING, .help = "The C++ compiler, which is also nvcc's host compiler"},
    {"ptxas", IN_TOOLS, SHAPE_STRING, .help = "Another ptxas than the toolkit's"},
    {"launcher", IN_TOOLS, SHAPE_STRING, .help = "A program such as sccache, put before each compiler"},
    {"python", IN_TOOLS, SHAPE_STRING, .help = "The interpreter that Python modules are built for"},
    {"remote", IN_TOOLS, SHAPE_SWITCH,
     .help = "The launcher compiles elsewhere, so its jobs take no memory here"},

    {"type", IN_TARGET, SHAPE_STRING, "What the target makes",
     .choices = COMPILED " command configure test files", .required = true},
    {"sources", IN_TARGET | IN_WHEN, SHAPE_SOURCES, "Paths and globs", IN_SOURCE, .types = COMPILED " files"},
    {"exclude", IN_TARGET | IN_WHEN, SHAPE_STRINGS, .help = "Paths and globs to leave out"},
    {"deps", IN_TARGET | IN_WHEN, SHAPE_STRINGS, .help = "Targets that this one links or needs"},
    {"public", IN_TARGET | IN_WHEN, SHAPE_SECTION, "Settings for this target and all that depend on it",
     .inner = IN_PUBLIC},
    {"if", IN_TARGET, SHAPE_CONDITION, .help = "Keep the target only where this holds"},
    {"if", IN_WHEN, SHAPE_CONDITION, "Apply the block only where this holds", .required = true},
    {"when", IN_TARGET | IN_DEFAULTS, SHAPE_SECTION_LIST, "Conditional settings", .inner = IN_WHEN},
    {"foreach", IN_TARGET, SHAPE_STRINGS, .help = "One target for each match, with ${file} and ${stem}"},
    {"matrix", IN_TARGET, SHAPE_MATRIX, .help = "One target for each combination of these names' values"},
    {"embed", IN_TARGET, SHAPE_STRING_MAP, "C symbols for other targets' outputs", .types = LINKED},
    {"device_link", IN_TARGET, SHAPE_SWITCH, "Put a device link into the archive", .types = "static"},
    {"output", IN_TARGET, SHAPE_STRING, "Another file name, from the build folder",
     .types = "executable static shared ptx cubin fatbin optixir configure"},
    {"run", IN_TARGET, SHAPE_STRINGS, "The command's arguments", .types = "command test"},
    {"outputs", IN_TARGET, SHAPE_STRINGS, "The files that the command writes", .types = "command"},
    {"template", IN_TARGET, SHAPE_STRING, "A file with @NAME@ and #cmakedefine to fill in",
     .types = "configure"},
    {"values", IN_TARGET | IN_WHEN, SHAPE_SCALAR_MAP, "What the template's names stand for",
     .types = "configure"},
    {"default", IN_TARGET, SHAPE_SWITCH, .help = "Whether the default build makes it"},
    {"install", IN_TARGET, SHAPE_SWITCH, "Whether `cuninja install` installs it",
     .types = "executable static shared python files"},
    {"to", IN_TARGET, SHAPE_STRING, "The folder to install into, from the prefix", .types = "python files"},
    {"soversion", IN_TARGET, SHAPE_SCALAR, "The number in the library's soname", .types = "shared"},
    {"whole_archive", IN_TARGET, SHAPE_SWITCH, "Link all of the archive's members, even unused ones",
     .types = "static"},
    {"python_packages", IN_TARGET | IN_WHEN, SHAPE_STRINGS,
     "torch or pybind11, whose flags and libraries to add", .types = LINKED},

    {"test", IN_TARGET, SHAPE_SWITCH_OR_SECTION, "The program is a test", IN_TEST, .types = "executable"},
    {"args", IN_TEST, SHAPE_STRINGS, .help = "The test's arguments"},
    {"env", IN_TEST | IN_TARGET, SHAPE_STRING_MAP, "Environment variables for the test", .types = "test"},
    {"timeout", IN_TEST | IN_TARGET, SHAPE_SCALAR, "The seconds after which the test is ended",
     .types = "test"},

    {"path", IN_SOURCE, SHAPE_STRING, "A path or a glob", .required = true},
    {"variant", IN_SOURCE, SHAPE_STRING, .help = "Compile the file once more, under this name"},

    {"archs", SETTING, SHAPE_SCALARS,
     .help = "GPU architectures: 90, 80-real, 90-virtual, 8.6, 9.0+PTX, native, all, all-major"},
    {"includes", SETTING, SHAPE_STRINGS, .help = "Header folders"},
    {"system_includes", SETTING, SHAPE_STRINGS, .help = "Header folders whose warnings are hidden"},
    {"defines", SETTING, SHAPE_STRINGS, .help = "NAME or NAME=VALUE"},
    {"std", SETTING, SHAPE_STRING, .help = "The standard for CUDA and C++, such as c++17"},
    {"language", SETTING, SHAPE_STRING, "Overrides the extension", .choices = "cuda c++ c"},
    {"nvcc_flags", SETTING, SHAPE_STRINGS, .help = "For nvcc"},
    {"host_flags", SETTING, SHAPE_STRINGS, .help = "For the host compiler, on CUDA sources"},
    {"ptxas_flags", SETTING, SHAPE_STRINGS, .help = "For ptxas"},
    {"c_flags", SETTING, SHAPE_STRINGS, .help = "For C sources"},
    {"cxx_flags", SETTING, SHAPE_STRINGS, .help = "For C++ sources"},
    {"nvlink_flags", LINK_SETTING, SHAPE_STRINGS, .help = "For the device link"},
    {"link_flags", LINK_SETTING, SHAPE_STRINGS, .help = "For the host compiler's link"},
    {"libs", LINK_SETTING, SHAPE_STRINGS, .help = "Library names, and paths of .a, .so and .o files"},
    {"lib_dirs", LINK_SETTING, SHAPE_STRINGS, .help = "Library folders"},
    {"inputs", SETTING & ~IN_CHECK, SHAPE_STRINGS,
     .help = "More files that a compile or link reads; a command's inputs"},
    {"pkg_config", SETTING, SHAPE_STRINGS, .help = "Packages to ask pkg-config for"},
    {"rdc", SETTING, SHAPE_SWITCH, .help = "Relocatable device code"},
    {"lto", SETTING, SHAPE_SWITCH, .help = "Device link-time optimisation; implies rdc"},
    {"cudart", LINK_SETTING, SHAPE_STRING, "How the CUDA runtime is linked", .choices = "static shared none"},
};
const size_t description_key_count = COUNT(description_keys);

const Key *key_find(const char *name, Section section)
{
    for (const Key *key = description_keys; key < description_keys + description_key_count; key++)
        if ((key->sections & section) && str_equal(key->name, name))
            return key;
    return NULL;
}

const char *section_name(Section section)
{
    static const char *const names[] = {"description", "option",  "var",  "tools",  "defaults",
                                        "target",      "public",  "when", "source", "test",
                                        "project",     "package", "check"};
    return names[__builtin_ctz(section)];
}

#define STRING "{\"type\":\"string\"}"
#define SCALAR "{\"type\":[\"string\",\"number\",\"boolean\"]}"
#define VARIABLE "{\"type\":\"string\",\"pattern\":\"\\\\$\\\\{\"}"
#define IGNORED "\"patternProperties\":{\"^(//|\\\\$schema$)\":{}}"
#define LIST_OF(item) "{\"type\":\"array\",\"items\":" item "}"
#define MAP_OF(item) "{\"type\":\"object\"," IGNORED ",\"additionalProperties\":" item "}"
#define ANY_OF(choices) "{\"anyOf\":[" choices "]}"
#define INNER "{\"$ref\":\"#/definitions/INNER\"}"
#define CHECK "{\"$ref\":\"#/definitions/check\"}"

static const char *const shape_schemas[] = {
    [SHAPE_STRING] = STRING,
    [SHAPE_BOOL] = "{\"type\":\"boolean\"}",
    [SHAPE_SWITCH] = ANY_OF("{\"type\":\"boolean\"}," VARIABLE),
    [SHAPE_SCALAR] = SCALAR,
    [SHAPE_STRINGS] = LIST_OF(STRING),
    [SHAPE_SCALARS] = LIST_OF(SCALAR),
    [SHAPE_CONDITION] = MAP_OF(ANY_OF(SCALAR "," LIST_OF(SCALAR))),
    [SHAPE_STRING_MAP] = MAP_OF(STRING),
    [SHAPE_SCALAR_MAP] = MAP_OF(SCALAR),
    [SHAPE_MATRIX] = MAP_OF(LIST_OF(SCALAR)),
    [SHAPE_SECTION] = "{\"allOf\":[" INNER "]}",
    [SHAPE_SWITCH_OR_SECTION] = ANY_OF("{\"type\":\"boolean\"}," VARIABLE "," INNER),
    [SHAPE_SECTION_LIST] = LIST_OF(INNER),
    [SHAPE_SECTION_MAP] = MAP_OF(INNER),
    [SHAPE_SOURCES] = LIST_OF(ANY_OF(STRING "," INNER)),
    [SHAPE_VARS] = MAP_OF(ANY_OF(SCALAR "," LIST_OF(SCALAR) "," INNER "," CHECK)),
};

static cJSON *key_schema(const Key *key)
{
    const char *text = shape_schemas[key->shape];
    if (key->choices)
        text = ANY_OF("{}," VARIABLE);
    if (key->inner)
        text = str_replace(text, "INNER", section_name(key->inner));
    cJSON *schema = cJSON_Parse(text);
    if (key->choices)
        json_set_strings(schema->child->child, "enum", list_split(key->choices, " "));
    json_set_string(schema, "description", key->help);
    return schema;
}

static cJSON *section_schema(Section section)
{
    cJSON *schema = cJSON_Parse(MAP_OF("false"));
    StrList required = {0};
    for (const Key *key = description_keys; key < description_keys + description_key_count; key++) {
        if (!(key->sections & section))
            continue;
        json_set(json_section(schema, "properties"), key->name, key_schema(key));
        if (key->required)
            ADD(&required, key->name);
    }
    if (required.count)
        json_set_strings(schema, "required", required);
    return schema;
}

const char *schema_text(void)
{
    cJSON *schema =
        cJSON_Parse("{\"$schema\":\"http://json-schema.org/draft-07/schema#\",\"title\":\"cuninja.json\","
                    "\"allOf\":[{\"$ref\":\"#/definitions/description\"}]}");
    for (unsigned section = IN_TOP; section <= LAST_SECTION; section <<= 1)
        json_set(json_section(schema, "definitions"), section_name((Section)section),
                 section_schema((Section)section));
    return json_pretty(schema);
}
