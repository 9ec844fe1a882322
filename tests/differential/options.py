"""nvcc's option table, from its help, and values that suit each option."""
import re
import subprocess
from dataclasses import dataclass


@dataclass(frozen=True)
class Option:
    long: str
    short: str
    values: tuple[str, ...] = ()  # none for a switch


# For the options whose help lists no values. The files are those of sandbox.py.
VALUES: dict[str, tuple[str, ...]] = {
    "--archive-options": ("-D",),
    "--archiver-binary": ("ar",),
    "--compiler-bindir": ("g++", "gcc"),
    "--compiler-options": ("-fPIC", "-Wall,-Wextra", "-fvisibility=hidden", "-ffunction-sections", "-DNUMBER=3",
                           "-fno-rtti -O1", "-fstack-protector-all", "-fstack-usage", "--coverage", "-g,-gsplit-dwarf",
                           "-MD", "-fcf-protection", "-fopenmp", "-isystem,inc"),
    "--define-macro": ("NUMBER=5", "NUMBER='1'", 'TEXT="a b"', 'TEXT=\\"abc\\"', "FLAG,NUMBER=2", "NUMBER=(1\\,7)"),
    "--dependency-output": ("deps.mk", "out/k.dep"),
    "--dependency-target-name": ("target", "out/k.o", "a b", "$(OBJ)"),
    "--diag-error": ("177",),
    "--diag-suppress": ("177", "177,550"),
    "--diag-warn": ("550",),
    "--entries": ("kernel",),
    "--fdevice-sanitize": ("memcheck",),
    "--fdevice-time-trace": ("trace",),
    "--frandom-seed": ("7", "text"),
    "--ftemplate-backtrace-limit": ("5",),
    "--ftemplate-depth": ("200",),
    "--generate-code": ("arch=compute_80,code=sm_80", "arch=compute_80,code=[sm_80,compute_80]",
                        'arch=compute_80,code="sm_80,sm_86"', "arch=compute_80,code=lto_80"),
    "--gpu-architecture": ("sm_80", "sm_90", "sm_90a", "compute_80"),
    "--gpu-code": ("sm_80", "sm_80,compute_80"),
    "--include-path": ("inc", "./inc/", "src/../inc", "missing,inc", "@ROOT@/inc"),
    "--jump-table-density": ("50",),
    "--keep-dir": ("out",),
    "--libdevice-directory": ("out",),
    "--library": ("m", "m,dl"),
    "--library-path": ("out",),
    "--linker-options": ("--as-needed", "-Map=link.map", "-z,now"),
    "--maxrregcount": ("32",),
    "--nvlink-options": ("-w",),
    "--optimize": ("0", "2", "3"),
    "--options-file": ("options",),
    "--output-directory": ("out", "out/", "./out", "@ROOT@/out"),
    "--output-file": ("result", "result.o", "out/k.cu.o", "./a b.o", "@ROOT@/out/result.obj"),
    "--pre-include": ("inc/forced.h",),
    "--ptxas-options": ("-v", "-O1", "-dlcm=cg,-warn-spills"),
    "--qpp-config": ("gcc_ntox86_64",),
    "--run-args": ("a,b",),
    "--sanitize": ("memcheck",),
    "--split-compile": ("1", "2"),
    "--split-compile-extended": ("1", "2"),
    "--system-include": ("inc", "./inc/", "@ROOT@/inc"),
    "--target-directory": ("x86_64-linux",),
    "--threads": ("0", "1", "2"),
    "--time": ("times.csv",),
    "--undefine-macro": ("FLAG", "NUMBER"),
}

# nvcc takes these, and its help leaves them out.
HIDDEN = [
    Option("--cudafe-options", "-Xcudafe", ("--display_error_number", "--diag_suppress=177")),
    Option("-Xcicc", "-Xcicc", ("-O1",)),
    Option("--fatbin-options", "-Xfatbin", ("-compress-all",)),
]

HEADING = re.compile(r"^(--\S+)(.*?)\s+\(?(-[\w-]+)\)?\s*$", re.MULTILINE)


def values_of(name: str, placeholder: str, text: str) -> tuple[str, ...]:
    if name in VALUES:
        return VALUES[name]
    if not placeholder:
        return ()
    if placeholder[0] in "{[":
        return tuple(re.split("[|,]", placeholder[1:-1]))
    _, _, allowed = text.partition("Allowed values for this option:")
    return tuple(re.findall(r"'([^']+)'", allowed)) or ("1",)


def read_options(nvcc: str) -> dict[str, Option]:
    """By their long names."""
    text = subprocess.run([nvcc, "--help"], capture_output=True, text=True, check=True).stdout
    parts = HEADING.split(text)[1:]
    options = [Option(name, short, values_of(name, placeholder.strip(), description))
               for name, placeholder, short, description in zip(*[iter(parts)] * 4)]
    return {option.long: option for option in HIDDEN + options}
