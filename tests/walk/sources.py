"""A state's files, but for its description or Makefile. Each value reaches an output."""
import functools
import subprocess
import tempfile
from pathlib import Path

from model import BASES, UNTUNED, Source, State
from tree import Files, Link

# Outside the project, as an installed package is, so that it stays put when the project moves.
VENDOR = "../../vendor"
# "early" is empty or missing unless it holds a shadowing header.
INCLUDES = ["early", "include", "current"]

PRELUDE = """\
#include "config.h"
#include "linked.h"
#include "behind_link.h"
#include "shadowed.h"
#include <from_cpath.h>
#if __has_include("probed.h")
#define PROBED 2
#else
#define PROBED 1
#endif
#ifndef DEFINE
#define DEFINE 0
#endif
#ifndef ROOT
#define ROOT
#endif
#define QUOTE(x) #x
#define TEXT(x) QUOTE(x)
#define FOUND (LINKED + 3 * BEHIND_LINK + 100 * SHADOWED + 1000 * FROM_CPATH + 10000 * PROBED + 7 * DEFINE)
"""


def cuda_source(source: Source, state: State) -> str:
    top, middle, bottom = ("// a line\n" * count for count in source.comments)
    pad, n = " " * source.indent, source.serial
    # Nothing calls a second source, which can so come and go.
    entry = "__attribute__((constructor)) " if n else ""
    data, blob = "", '""'
    if state.data is not None:
        data = (f'asm(".pushsection .rodata\\nblob{n}: .incbin \\"data/blob.txt\\"\\n.byte 0\\n.popsection");\n'
                f'extern "C" __attribute__((visibility("hidden"))) const char blob{n}[];\n')
        blob = f"blob{n}"
    return f"""\
{PRELUDE}// remark {source.remark}
{top}__global__ void work{n}(int *out) {{
{pad}out[0] = out[1] * {source.kernel} + FOUND;
{pad}out[2] = DEVICE_VALUE;
}}
{middle}__global__ void {source.tuned_name}{n}(int *out) {{
{pad}out[0] = {UNTUNED};
{pad}out[1] = {BASES.start} + 10 * {source.tuned_version} + DEFINE;
}}
{data}{bottom}extern "C" {entry}void report{n}() {{
{pad}printf("%d %d %d %d\\n", {source.host}, HOST_VALUE, FOUND, {"0xFE+1" if source.broken else "0xFE + 1"});
{pad}printf("%s:%d %s %s %s\\n", __FILE__, __LINE__, QUOTE({"a + b" if source.spaced else "a+b"}), TEXT(ROOT), {blob});
}}
"""


def main_source(state: State) -> str:
    return f"""\
{PRELUDE}int printf(const char *, ...);
void report0(void);
int vendor(void);
int first(void) {{ return 1; }}
int second(void) {{ return 2; }}
int main(void) {{
    report0();
    printf("%d %d %d %d\\n", {state.main}, C_VALUE, FOUND, {"vendor()" if state.package else 0});
}}
"""


def part_source(number: int) -> str:
    return ("int printf(const char *, ...);\n"
            f'__attribute__((constructor)) static void part(void) {{ printf("part {number}\\n"); }}\n')


@functools.cache
def archive(number: int) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "vendor.c").write_text(f"int vendor(void) {{ return {number}; }}\n")
        subprocess.run("cc -fPIC -c vendor.c && ar rcD vendor.a vendor.o", shell=True, cwd=folder, check=True)
        return Path(folder, "vendor.a").read_bytes()


def headers(state: State) -> Files:
    files: Files = {
        "include/config.h": "".join(f"#define {name}_VALUE {value}\n" for name, value in state.header.items()),
        "include/linked.h": Link(f"../variants/{state.header_link}/target.h"),
        "current": Link(f"variants/{state.folder_link}"),
        "include/shadowed.h": "#define SHADOWED 1\n",
        "cpath/one/from_cpath.h": "#define FROM_CPATH 1\n",
        "cpath/two/from_cpath.h": "#define FROM_CPATH 2\n",
    }
    for name, value in state.variants.items():
        files[f"variants/{name}/target.h"] = f"#define LINKED {value}\n"
        files[f"variants/{name}/behind_link.h"] = f"#define BEHIND_LINK {value}\n"
    if state.shadow:
        files[f"{state.shadow}/shadowed.h"] = f"#define SHADOWED {len(state.shadow)}\n"
    if state.generated and state.configured:
        files["shadowed.h.in"] = f"#cmakedefine01 HAS_PROBED\n#define SHADOWED ({10 + state.generated} + 20 * HAS_PROBED)\n"
    elif state.generated:
        files["shadowed.h.in"] = f"#define SHADOWED {10 + state.generated}\n"
    if state.probed:
        files[f"{state.probed}/probed.h"] = ""
    return files


def tool_inputs(state: State) -> Files:
    """What the tools read beside sources and headers."""
    files: Files = {
        f"{VENDOR}/libvendor.a": archive(state.archive),
        f"{VENDOR}/by-name.pc": "Name: vendor\nDescription: vendor\nVersion: 1\nLibs: -L${pcfiledir} -lvendor\n",
        f"{VENDOR}/by-path.pc": "Name: vendor\nDescription: vendor\nVersion: 1\nLibs: ${pcfiledir}/libvendor.a\n",
    }
    for path, value, text in [
        ("flags/host.rsp", state.response_file, "%s\n"),
        ("flags/ptxas.txt", state.ptxas_file, "%s\n"),
        ("flags/host.specs", state.specs, "*cc1:\n+ %s\n\n"),
        ("flags/exports.map", state.exported, "{ global: %s; local: *; };\n"),
        ("data/blob.txt", state.data, "blob %s"),
    ]:
        if value is not None:
            files[path] = text % value
    return files


def files_of(state: State) -> Files:
    files: Files = {"src/main.c": main_source(state), ".gitignore": "*.ptx\n/build\n/out\n/.cuninja\n"}
    files |= {path: cuda_source(source, state) for path, source in state.sources.items()}
    files |= {f"parts/{name}/part.c": part_source(number) for name, number in state.parts.items()}
    return files | headers(state) | tool_inputs(state)
