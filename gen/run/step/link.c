// The device link and the host link.
#include "base/diag.h"
#include "base/file.h"
#include "base/path.h"
#include "edits/guard/copies.h"
#include "edits/guard/in_use.h"
#include "formats/binary/archive.h"
#include "formats/binary/elf.h"
#include "formats/binary/fatbin.h"
#include "model/toolchain/libraries.h"
#include "model/toolchain/planner.h"
#include "model/unit/last_build.h"
#include "model/unit/manifest.h"
#include "model/unit/unit.h"
#include "rules/fresh/reads.h"
#include "run/step/depfile.h"
#include "run/step/explain.h"
#include "run/step/generated.h"
#include "run/step/kinds.h"
#include "run/step/tools.h"
#include "run/step/usage.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *describe(const Run *run, const char *label)
{
    const Units units = manifest_read(&run->layout, label);
    if (!units.count)
        return label;
    return str_format("%s (target \"%s\")", unit_label(units.items), units.items->target);
}

// nvlink says so if it finds no code in an object, though not if that lies in an archive.
static bool ask_nvlink(const Run *run, const Member *member, const char *arch, bool *fits)
{
    const char *folder = folder_make_temporary();
    if (!folder)
        return false;
    const char *object = path_join(folder, "member.o");
    const bool ok = file_write(object, member->content);
    if (ok) {
        const StrList argv =
            LIST(run->step.command.items[0], "--arch", arch, object, "-o", path_join(folder, "linked.cubin"));
        // Its status says nothing, since the object may call into others.
        *fits = !str_matches(process_run(argv, NULL, OUTPUT_CAPTURE_BOTH).output, "SM Arch .* not found in");
    }
    folder_remove(folder);
    return ok;
}

// `accepted` holds the sets of images that nvlink has been asked about.
static bool check_fit(const Run *run, const Member *member, const DeviceCode *code, Map *accepted)
{
    const char *target = run->step.nvlink.target;
    const char *arch = argv_value(run->step.command, "--arch");
    if (!arch || !code->entries.count)
        return true;
    const ArchFit fit = device_code_fit(code, arch);
    bool fits = fit != FIT_NONE;
    if (fit == FIT_UNSURE && map_add(accepted, device_code_describe(code)) &&
        !ask_nvlink(run, member, arch, &fits))
        return false;
    return fits ||
           fail("target \"%s\" is device-linked for %s, but %s has no code for that: it holds %s", target,
                arch, describe(run, member->label), device_code_describe(code)) ||
           hint("build it for %s too, or take that out of the \"archs\" of \"%s\"", arch_number(arch),
                target);
}

typedef struct {
    StrList files;
    Map accepted;
    Bytes sample;           // any of their objects
    bool has_plain_objects; // that are not among them
} LinkFiles;

// nvlink drops code for other architectures and goes on, and cannot read a thin archive.
static bool add_input(Run *run, const char *path, LinkFiles *link)
{
    LinkInput input;
    if (!link_input_read(path, &input))
        return false;
    if (!input.is_thin)
        ADD(&link->files, path);
    EACH (member, input.members) {
        const DeviceCode code = device_code_read(member->content);
        if (!check_fit(run, member, &code, &link->accepted))
            return false;
        if (code.entries.count)
            link->sample = member->content;
        if (input.is_thin && code.entries.count)
            list_add_unique(&link->files, member->path);
        else if (input.is_thin)
            link->has_plain_objects = true;
    }
    EACH (file, input.files)
        tracker_add(&run->tracker, SEEN_INPUT, LIST(layout_file(&run->layout, *file)));
    return true;
}

// nvlink removes each kernel that no object launches, unless it is given one without relocatable code, which
// might. nvcc gives it all objects. An empty one has the same effect, and never calls for another link.
static bool add_plain_object(const Run *run, LinkFiles *link)
{
    const char *path = layout_step_file(&run->layout, run->step.outputs.items[0], ".plain.o");
    ADD(&link->files, path);
    return file_update(path, elf_empty_object(link->sample));
}

bool run_nvlink(Run *run)
{
    const Step *step = &run->step;
    LinkFiles link = {.has_plain_objects = step->nvlink.has_plain_objects};
    EACH (input, step->inputs)
        if (!add_input(run, *input, &link))
            return false;
    if (link.has_plain_objects && !add_plain_object(run, &link))
        return false;
    StrList files = link.files;
    const size_t position = list_find(step->command, PLAN_INPUTS);
    StrList argv = list_from(step->command.items, position);
    list_extend(&argv, files);
    list_extend(&argv, list_tail(step->command, position + 1));
    StrList hidden_and_shown = {0};
    EACH (output, step->outputs)
        ADD(&files, layout_temporary(*output));
    if (!link_hard_paths(run, files, &argv, &hidden_and_shown))
        return false;
    const ProcessResult result = tool_run_captured(argv, hidden_and_shown);
    if (result.status)
        return explain_nvlink(run, result.output);
    if (step->nvlink.is_plain_nvcc)
        return outputs_install(run, argv.items[0]);
    const char *cubin = step->outputs.items[0];
    tracker_add(&run->tracker, SEEN_SIDE_FILE, LIST(usage_path(cubin)));
    Bytes content;
    return cubin_install(run, argv.items[0]) && file_load(cubin, &content) &&
           usage_record_linked(cubin, content);
}

static bool shorten(const Run *run, StrList *argv)
{
    enum { LONGEST_COMMAND_LINE = 32 * 1024 };
    if (strlen(list_join(*argv, " ")) <= LONGEST_COMMAND_LINE)
        return true;
    const char *response = layout_step_file(&run->layout, run->step.outputs.items[0], ".rsp");
    Buffer text = {0};
    for (size_t i = 1; i < argv->count; i++) {
        buffer_add_escaped(&text, argv->items[i], " \t'\"\\", '\\');
        buffer_add_char(&text, '\n');
    }
    *argv = LIST(argv->items[0], str_concat("@", response));
    return file_write(response, buffer_bytes(&text));
}

// GNU ld leaves them out of its list.
static void add_included_scripts(Tracker *tracker)
{
    StrList files = list_unique(tracker->found.names[SEEN_INPUT]);
    for (size_t i = 0; i < files.count; i++) {
        const StrList included = tracker_may_find(tracker, includes_of_linker_script(files.items[i]), ".");
        EACH (path, included)
            list_add_unique(&files, *path);
    }
}

// A link's later outputs are further names of the first, in the same folder.
static bool make_links(const Step *step)
{
    const char *file = step->outputs.items[0];
    const char *name = path_name(file);
    // Under another version it was such a name itself.
    if (file_link_target(file) && !file_remove(file))
        return false;
    for (size_t i = 1; i < step->outputs.count; i++) {
        const char *link = step->outputs.items[i];
        if (str_equal(file_link_target(link), name))
            continue;
        if (symlink(name, layout_temporary(link)) != 0)
            return fail_system("cannot make the link %s", link);
        if (!file_rename(layout_temporary(link), link))
            return false;
    }
    return true;
}

static bool holds_relocatable_code(StrList paths, bool *holds)
{
    EACH (path, paths) {
        Library library = {.path = *path};
        if (!library_inspect(&library))
            return false;
        *holds = *holds || library.has_relocatable_code;
    }
    return true;
}

// `object` stays NULL if none is needed.
static bool device_link_if_needed(const Run *run, const char **object)
{
    bool is_needed = false;
    if (!holds_relocatable_code(run->step.link.unsure_inputs, &is_needed))
        return false;
    if (!is_needed)
        return true;
    const StrList lines = file_lines(run->step.link.device_link);
    EACH (line, lines) {
        StrList arguments = {0};
        const cJSON *list = cJSON_Parse(*line);
        for (const cJSON *word = list ? list->child : NULL; word; word = word->next)
            ADD(&arguments, word->valuestring);
        Step step;
        if (!step_parse(arguments, &step) || !step_run_other(run, arguments))
            return false;
        *object = step.outputs.items[0];
    }
    return *object || fail("%s is missing", run->step.link.device_link) || hint("run `cuninja gen`");
}

// A file that only has the target's name, such as a script or notes, is the user's.
static bool spare_foreign_output(const Layout *layout, const char *output)
{
    Bytes start;
    if (!file_info(output).is_regular || file_link_target(output) ||
        !file_read_start(output, SELFMAG, &start))
        return true;
    return !start.size || bytes_are(start, ELFMAG) || bytes_start(start, "!<") ||
           generated_withdraw(layout, output);
}

bool run_link(Run *run)
{
    const Step *step = &run->step;
    if (!last_build_note_link(&run->layout) || !spare_foreign_output(&run->layout, step->outputs.items[0]))
        return false;
    const StrList members = step->link.members;
    if (members.count) {
        if (!variants_check(&run->layout, members) || !copies_check(&run->layout, members))
            return false;
        in_use_announce(&run->layout, members);
    }
    // The linker writes one list only, and the user's comes first.
    const bool lists_inputs =
        step->link.lists_inputs && !strstr(list_join(step->command, " "), "-dependency-file");
    const char *listing = layout_step_file(&run->layout, step->outputs.items[0], ".linked");
    const char *late_object = NULL;
    if (!device_link_if_needed(run, &late_object))
        return false;
    StrList argv = list_copy(step->command);
    // Before the archives, whose members it asks for.
    if (late_object) {
        const size_t position = list_find(argv, "-o");
        argv.count = position;
        ADD(&argv, late_object);
        list_extend(&argv, list_tail(step->command, position));
    }
    if (lists_inputs)
        ADD(&argv, "-Xlinker", str_concat("--dependency-file=", listing));
    if (!shorten(run, &argv) || !tool_run(argv))
        return false;
    StrList inputs = {0};
    if (lists_inputs && !depfile_take(run, listing, &inputs))
        return false;
    // The back end must not learn of that object, or it would make it whether or not it is needed.
    EACH (input, inputs)
        if (!str_equal(*input, late_object))
            tracker_add(&run->tracker, SEEN_INPUT, LIST(*input));
    add_included_scripts(&run->tracker);
    return make_links(step) && temporaries_install(LIST(step->outputs.items[0]), argv.items[0]);
}
