"""The folder in which a line runs. Both programs get the same path, since objects and depfiles may hold it."""
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from lines import Line

LEAN = Path(__file__).resolve().parent.parent / "data" / "lean"

# Each macro and each header shows in a symbol's name or size.
KERNEL = """#include <stddef.h>
#if __has_include(<optional.h>)
#include <optional.h>
#endif
#ifdef __CUDA_ARCH__
#include "@TOP@device only.h"
#else
#include "@TOP@host.h"
#endif
#ifdef FLAG
int has_flag;
#endif
#ifdef NUMBER
__device__ char number[NUMBER];
#endif
#ifdef TEXT
__device__ char text[sizeof(TEXT)];
#endif
extern "C" __global__ void kernel(float *p) { p[threadIdx.x] = p[0] * p[1] + p[2] / p[3]; }
void launch(float *p) { kernel<<<1, 1>>>(p); }
"""
FILES = {
    "k.cu": KERNEL.replace("@TOP@", ""),
    "src/my kernel.cu": KERNEL.replace("@TOP@", "../"),
    "src/cuda.cpp": KERNEL.replace("@TOP@", "../"),
    "src/second.cu": "__global__ void second(int *p) { *p = 2; }\n",
    "main.cpp": '#include "host.h"\nint main() {}\n',
    "built/value.ptx": ".version 8.0\n.target sm_75\n.address_size 64\n.visible .global .u32 value = 7;\n",
    "host.h": "",
    "device only.h": "",
    "inc/optional.h": '#include "nested.h"\nint has_optional;\n',
    "inc/nested.h": "",
    "inc/forced.h": "#define FLAG\n",
    "options": '-DFLAG\n"-I" inc\n',
}


@dataclass
class Outcome:
    status: int
    said: str
    written: dict[str, Path]  # by the name that the program gave it
    has_steps: bool  # the nvcc wrapper ran some of its own


class Sandbox:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.template = folder / "template"
        for name, text in FILES.items():
            (self.template / name).parent.mkdir(parents=True, exist_ok=True)
            (self.template / name).write_text(text)
        (self.template / "out").mkdir()
        subprocess.run(["g++", "-c", "main.cpp", "-o", "built/main.o"], cwd=self.template, check=True)

    def run(self, program: str, line: Line, name: str) -> Outcome:
        """Leaves the files in the folder `name`."""
        root, kept = self.folder / "project", self.folder / name
        shutil.copytree(self.template, root)
        before = {path: path.stat().st_mtime_ns for path in root.rglob("*")}
        environment = {name: value.replace("@ROOT@", str(root)) for name, value in line.environment.items()}
        words = [word.replace("@ROOT@", str(root)) for word in line.words]
        result = subprocess.run([program, f"-I{LEAN}", *words], cwd=root, env=os.environ | environment, check=False,
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=300)
        names = [path.relative_to(root) for path in root.rglob("*")
                 if path.is_file() and before.get(path) != path.stat().st_mtime_ns]
        shutil.rmtree(kept, ignore_errors=True)
        root.rename(kept)
        return Outcome(result.returncode, result.stdout.decode(errors="replace"),
                       {str(name): kept / name for name in names if name.parts[0] != ".cuninja"},
                       any(kept.glob(".cuninja/**/*.dir/**/*.dir")))
