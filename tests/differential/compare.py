"""What a build can see of a call, as lines of text."""
import difflib
import os
import re
import subprocess
from pathlib import Path

from lines import Line
from sandbox import Outcome

# What two runs of nvcc do not share, and the module id, which cuninja chooses.
VARYING = [(re.compile(pattern), fixed) for pattern, fixed in [
    (r"tmpxft_[0-9a-f]{8}_[0-9a-f]{8}(-\d+)?", "tmpxft"),
    (r"_[0-9a-f]{8}_\d+_\w+", "_MODULE"),
    # That of a PTX source is the output's path.
    (r"(Local_|LinkedBinary|fatbinwrap)\w*cuninja_differential_\w+", r"\1_MODULE"),
    (r"\d+(?=\D\w*_MODULE)", ""),  # the length of a mangled name that holds it
]]
# nvcc's name for the fatbin's bytes, and cuninja's.
FATBIN_SYMBOL = re.compile(r"fatbinData|__cuninja_fatbin\w*")
DEPFILE_SUFFIXES = (".d", ".mk", ".dep")
# The PTX that the nvcc wrapper adds to a depfile, and the temporary files that the host compiler's own depfile names.
OWN_FILE = re.compile(r"\.cuninja/|tmpxft_")
DEPFILE_REQUEST = re.compile(r"-MM?D\b|-dependencies-with-compile")
TOOLKIT_HEADER = re.compile(r"/include/(crt/\w+|\w+_types|device_launch_parameters)\.h:?$")


def steady(text: str) -> str:
    for pattern, fixed in VARYING:
        text = pattern.sub(fixed, text)
    return text


def readelf(option: str, path: Path) -> list[str]:
    result = subprocess.run(["readelf", "--wide", option, path], capture_output=True, text=True, check=False)
    return result.stdout.splitlines()


def sections(path: Path) -> list[str]:
    rows = (re.match(r"\s*\[ *\d+\] (\S+) +(\S+) +(?:[0-9a-f]+ +){4}([A-Za-z]*)", row)
            for row in readelf("--sections", path))
    return [f"section {row[1]} {row[2]} {row[3]}" for row in rows if row]


def symbols(path: Path) -> list[str]:
    found = []
    for row in readelf("--syms", path):
        match = re.match(r"\s*\d+: \w+ +(\w+) (\w+) +(\w+) +(\w+) +(?:\[.*\] +)?(\w+) (.+)", row)
        if not match:
            continue
        size, kind, binding, visibility, section, name = match.groups()
        # A linker names each section and each file that it reads.
        if kind in ["SECTION", "FILE"] or FATBIN_SYMBOL.fullmatch(name):
            continue
        place = "defined" if section.isdigit() else section
        has_telling_size = kind == "OBJECT" and "module_id" not in name
        found.append(f"symbol {name} {kind} {binding} {visibility} {place} {size if has_telling_size else ''}")
    return found


def notes(path: Path) -> list[str]:
    return [f"note {' '.join(row.split())}" for row in readelf("--notes", path)
            if row.startswith(" ") and not re.search("Build ID|Owner|description data", row)]


def listed_name(name: str) -> str:
    """A ".." within a name means nothing to Make, and gcc resolves the links of some system headers."""
    return os.path.normpath(name) if "cuninja-differential-" in name or name[0] != "/" else os.path.realpath(name)


def depfile(text: str) -> list[str]:
    """Each target with each of its files, in no order. nvcc does not escape a target's blanks."""
    rows = set()
    for rule in text.replace("\\\n", " ").splitlines():
        target, _, files = rule.partition(":")
        names = [listed_name(name) for name in re.findall(r"(?:\\ |\S)+", files)]
        if names:
            rows |= {target.replace("\\ ", " ") + ": " + name for name in names}
        elif target:
            rows.add(listed_name(target) + ":")
    return sorted(row for row in rows if not OWN_FILE.search(row))


def content(path: Path) -> list[str]:
    data = path.read_bytes()
    if data.startswith((b"\x7fELF", b"!<arch>")):
        members = ["member " + steady(row).rpartition("(")[2].removeprefix("tmpxft_")
                   for row in readelf("--file-header", path) if row.startswith("File:")]
        return sorted(steady(row) for row in members + sections(path) + symbols(path) + notes(path))
    text = data.decode(errors="replace")
    if path.suffix in DEPFILE_SUFFIXES:
        return depfile(text)
    if "\n.version " in text:
        return steady(text).splitlines()
    return []


def view(outcome: Outcome) -> list[str]:
    # What a failure leaves depends on the order of the steps.
    if outcome.status:
        return ["failure"]
    rows = ["success"]
    for name, path in sorted((steady(name), path) for name, path in outcome.written.items()):
        rows += [f"file {name}", *(f"{name}: {row}" for row in content(path))]
    return rows


def is_by_design(row: str, line: Line) -> bool:
    """The known differences, all of them in depfiles."""
    if not row.partition(": ")[0].endswith(DEPFILE_SUFFIXES):
        return False
    words = set(line.words + " ".join(line.environment.values()).split())
    names = {word.lstrip("-").partition("=")[0] for word in words if word.startswith("-")}
    device_only = names & {"ptx", "cubin", "fatbin", "optix-ir"}
    # Under nvcc the host compiler's depfile, which names no header of the project, overwrites the useful one.
    if re.search(r"(Xcompiler|compiler-options)[ =]-MD", str(line)) and len(DEPFILE_REQUEST.findall(str(line))) > 1:
        return True
    # In place of its temporary files, the wrapper names the source and its headers there.
    if re.search(r"(Xcompiler|compiler-options)[ =]-MD", str(line)) and row.startswith("+"):
        return True
    if row.startswith("-"):
        # No host code is preprocessed where none is compiled.
        return bool(device_only) and row.rstrip(":").endswith("host.h")
    # The lean header calls itself a system header, and no record says which headers it passed that on to.
    if names & {"MMD", "generate-nonsystem-dependencies-with-compile"} and TOOLKIT_HEADER.search(row):
        return True
    # The sources of a link overwrite each other's depfile under nvcc, and share it under the nvcc wrapper.
    sources = [word for word in words if word.endswith((".cu", ".cpp"))]
    return len(sources) > 1 and bool(names & {"o", "output-file", "MF", "dependency-output"})


def differences(line: Line, theirs: Outcome, ours: Outcome) -> list[str]:
    """Rows that only nvcc has start with "-", and those that only the nvcc wrapper has with "+"."""
    rows = list(difflib.unified_diff(view(theirs), view(ours), n=0, lineterm=""))[2:]
    return [row for row in rows if not row.startswith("@@") and not is_by_design(row, line)]
