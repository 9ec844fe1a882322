"""Changes of what the tools read."""
import tree
from doors import BuildFolder
from model import Source
from table import Turn, change


def any_source(turn: Turn) -> tuple[str, Source]:
    return turn.pick(turn.state.sources.items())


@change(4)
def kernel_body(turn: Turn) -> str:
    path, source = any_source(turn)
    source.kernel = turn.number(source.kernel)
    return f"{path} {source.kernel}"


def tuned_source(turn: Turn) -> tuple[str, Source] | None:
    """Mostly one that has an edit or a pin, since only there does a change of its tuned kernel tell anything new."""
    state = turn.state
    tuned = {tuning.source for tuning in [*state.edits.values(), *state.pins.values()]}
    path, source = any_source(turn)
    return (path, source) if path in tuned or turn.random.random() < 0.1 else None


@change(12)
def tuned_body(turn: Turn) -> str | None:
    if not (chosen := tuned_source(turn)):
        return None
    path, source = chosen
    source.tuned_version = turn.other(source.tuned_version, range(1, 4))
    return f"{path} {source.tuned_version}"


@change(5)
def rename_kernel(turn: Turn) -> str | None:
    if not (chosen := tuned_source(turn)):
        return None
    path, source = chosen
    source.tuned_name = turn.other(source.tuned_name, ["tuned", "honed"])
    return f"{path} {source.tuned_name}"


@change(3)
def host_code(turn: Turn) -> str:
    path, source = any_source(turn)
    source.host = turn.number(source.host)
    return f"{path} {source.host}"


@change(1)
def c_code(turn: Turn) -> str:
    return turn.set("main", turn.number(turn.state.main))


@change(1)
def comment(turn: Turn) -> str:
    path, source = any_source(turn)
    source.remark = turn.number(source.remark)
    return path


@change(3)
def moved_lines(turn: Turn) -> str:
    path, source = any_source(turn)
    source.comments = turn.other(source.comments, [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 9, 2)])
    return f"{path} {source.comments}"


@change(2)
def white_space(turn: Turn) -> str:
    path, source = any_source(turn)
    if turn.random.random() < 0.5:
        source.indent = turn.number(source.indent)
        return f"{path}, indent {source.indent}"
    source.spaced = not source.spaced
    return f"{path}, in a macro's argument"


@change(1)
def white_space_error(turn: Turn) -> str:
    """0xFE+1 is one token, and a bad one. The build must fail, and the next step mends the source."""
    path, source = any_source(turn)
    source.broken = True
    return path


@change(3)
def header(turn: Turn) -> str:
    name = turn.pick(turn.state.header)
    turn.state.header[name] = turn.number(turn.state.header[name])
    return f"{name}_VALUE {turn.state.header[name]}"


@change(1)
def header_behind_link(turn: Turn) -> str:
    variants = turn.state.variants
    name = turn.pick(variants)
    variants[name] = turn.pick(number for number in range(1, 6) if number not in variants.values())
    return name


@change(2)
def header_link(turn: Turn) -> str:
    return turn.switch("header_link", turn.state.variants)


@change(2)
def folder_link(turn: Turn) -> str:
    return turn.switch("folder_link", turn.state.variants)


@change(3)
def shadowing_header(turn: Turn) -> str:
    return turn.switch("shadow", [None, None, "early", "src"])


@change(2)
def generated_header(turn: Turn) -> str | None:
    return turn.vary("generated", range(1, 3)) if isinstance(turn.door, BuildFolder) else None


@change(3)
def configured_header(turn: Turn) -> str | None:
    if not isinstance(turn.door, BuildFolder):
        return None
    turn.state.generated = turn.state.generated or 1
    return turn.switch("configured", [True, False])


@change(2)
def folder_into_place(turn: Turn) -> str | None:
    """A search folder is replaced by an old one that holds a shadowing header."""
    project = turn.project
    folder, staged = project.root / "early", project.root / "staged"
    if turn.state.shadow or turn.state.probed == "early":
        return None
    turn.state.shadow = "early"
    project.files["early/shadowed.h"] = content = project.render(turn.state)["early/shadowed.h"]
    tree.write(staged / "shadowed.h", content)
    for path in [staged / "shadowed.h", staged]:
        tree.set_date(path, -24 * tree.HOUR)
    staged.replace(folder)
    return "early"


@change(2)
def swap_folders(turn: Turn) -> str:
    """No file in them is touched."""
    project, variants = turn.project, turn.state.variants
    for old, new in [("one", "aside"), ("two", "one"), ("aside", "two")]:
        (project.root / "variants" / old).rename(project.root / "variants" / new)
    variants["one"], variants["two"] = variants["two"], variants["one"]
    project.files |= {path: text for path, text in project.render(turn.state).items() if path.startswith("variants/")}
    return "variants/one and variants/two"


@change(3)
def has_include(turn: Turn) -> str:
    return turn.switch("probed", [None] if turn.state.probed else ["early", "src", "include", "cpath/one"])


@change(2)
def cpath(turn: Turn) -> str:
    return turn.switch("cpath", ["one", "two"])


@change(3)
def response_file(turn: Turn) -> str:
    return turn.vary("response_file", ["-ffunction-sections", "-fdata-sections", "-fno-ident"])


@change(3)
def ptxas_options_file(turn: Turn) -> str:
    return turn.vary("ptxas_file", ["-O0", "-O1", "-O3"])


@change(3)
def specs_file(turn: Turn) -> str:
    return turn.vary("specs", [f"-fpatchable-function-entry={count}" for count in (1, 2, 3)])


@change(3)
def version_script(turn: Turn) -> str:
    return turn.vary("exported", ["first", "second", "first; second"])


@change(1)
def package(turn: Turn) -> str:
    return turn.vary("package", ["by-name", "by-path"])


@change(2)
def package_archive(turn: Turn) -> str | None:
    return turn.set("archive", turn.number(turn.state.archive)) if turn.state.package else None


@change(3)
def incbin_data(turn: Turn) -> str:
    return turn.vary("data", range(1, 6))
