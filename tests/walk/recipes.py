"""A state's description and its Makefile, which use the same flags."""
import json
from pathlib import Path

from model import State
from sources import INCLUDES, VENDOR

# A small cuda_runtime.h, which makes a compile several times cheaper.
LEAN = Path(__file__).resolve().parent.parent / "data" / "lean"


def flags(*choices: tuple[object, str]) -> list[str]:
    return [flag for wanted, flag in choices if wanted]


def defines(state: State, root: str) -> list[str]:
    return flags((state.define, f"DEFINE={state.define}"), (state.define_root, f"ROOT={root}"))


def common_flags(state: State) -> list[str]:
    return flags((state.optimise, f"{state.optimise}"), (state.debug, "-g"))


def nvcc_flags(state: State) -> list[str]:
    # Without compression, the numbers of a kernel can be read in the linked program.
    return [f"-I{LEAN}", "--no-compress"] + common_flags(state) + flags((state.lineinfo, "-lineinfo"))


def host_flags(state: State) -> list[str]:
    return flags((state.response_file, "@flags/host.rsp"), (state.specs, "-specs=flags/host.specs"))


def ptxas_flags(state: State) -> list[str]:
    return ["--options-file", "flags/ptxas.txt"] if state.ptxas_file else []


def linker_flags(state: State) -> list[str]:
    return ["--export-dynamic", "--version-script=flags/exports.map"] if state.exported else []


def description(state: State) -> str:
    made = "${build}/made/shadowed.h"
    header: dict[str, object] = {"type": "command", "run": ["cp", "${root}/shadowed.h.in", made],
                                 "inputs": ["shadowed.h.in"], "outputs": [made]}
    checks = {}
    if state.configured:
        header = {"type": "configure", "template": "shadowed.h.in", "output": "made/shadowed.h",
                  "values": {"HAS_PROBED": "${has_probed}"}}
        checks["has_probed"] = {"compiles": "#include <probed.h>", "language": "c"}
    generated = flags((state.generated, "header"))
    app = {
        "type": "executable",
        "sources": ["src/*.c", "parts/*/part.c"] + flags((not state.library, "src/*.cu")),
        "deps": flags((state.library, "core")) + generated,
        "link_flags": [f"-Wl,{flag}" for flag in linker_flags(state)],
        "pkg_config": flags((state.package, f"{state.package}")),
    }
    targets: dict[str, object] = {state.target: app}
    if state.library:
        targets["core"] = {"type": state.library, "sources": ["src/*.cu"], "deps": generated}
    if state.generated:
        targets["header"] = header
    defaults = {
        "archs": state.archs,
        "rdc": state.rdc,
        "cudart": "shared",
        "includes": ["${build}/made"] + INCLUDES,
        "defines": defines(state, "${root}"),
        "nvcc_flags": nvcc_flags(state),
        "host_flags": host_flags(state),
        "ptxas_flags": ptxas_flags(state),
        "c_flags": common_flags(state) + host_flags(state),
    }
    return json.dumps({"vars": checks, "defaults": defaults, "targets": targets}, indent=2) + "\n"


def gencode(arch: str) -> str:
    number, _, kind = arch.partition("-")
    code = {"real": f"sm_{number}", "": f"[sm_{number},compute_{number}]"}[kind]
    return f"'-gencode=arch=compute_{number},code={code}'"


def makefile(state: State) -> str:
    preprocessor = [f"-I{folder}" for folder in INCLUDES] + [f"-D{define}" for define in defines(state, "$(CURDIR)")]
    device = [gencode(arch) for arch in state.archs] + flags((state.rdc, "-rdc=true"))
    cuda = nvcc_flags(state) + [f"-Xcompiler {flag}" for flag in host_flags(state)]
    cuda += [f"-Xptxas {flag}" for flag in ptxas_flags(state)]
    link = [f"-Xlinker {flag}" for flag in linker_flags(state)]
    link += flags((state.package, f"$(shell pkg-config --libs {state.package})"), (not state.rdc, "--no-device-link"))
    return f"""\
DEVICE := {" ".join(device)}
CUDA_FLAGS := $(DEVICE) {" ".join(preprocessor + cuda)}
C_FLAGS := {" ".join(preprocessor + common_flags(state))}
LINK_FLAGS := $(DEVICE) -cudart shared {" ".join(link)}
LINK_READS := {VENDOR}/libvendor.a $(wildcard flags/exports.map)
FOLDER := out/{state.target}.objects
OBJECTS := $(patsubst %,$(FOLDER)/%.o,$(sort $(wildcard src/*.cu src/*.c parts/*/part.c)))
UPDATE = cmp -s $@.new $@ && rm $@.new || mv $@.new $@

out/app: $(OBJECTS) out/link.stamp
\tcuninja-nvcc $(OBJECTS) $(LINK_FLAGS) -o $@
$(FOLDER)/%.cu.o: %.cu out/compile.stamp
\tmkdir -p $(@D) && cuninja-nvcc $(CUDA_FLAGS) -c $< -o $@

# The rest is beyond deps.mk, so the Makefile sees to it.
$(FOLDER)/%.c.o: %.c FORCE
\t@mkdir -p $(@D) && $(CC) $(C_FLAGS) -c $< -o $@.new && {{ $(UPDATE); }}
out/compile.stamp: FORCE
\t@mkdir -p out && echo $(CURDIR) $(CUDA_FLAGS) > $@.new && {{ $(UPDATE); }}
out/link.stamp: FORCE
\t@mkdir -p out && {{ echo $(OBJECTS) $(LINK_FLAGS); cksum $(LINK_READS); }} > $@.new && {{ $(UPDATE); }}
clean:
\trm -rf out
.PHONY: clean FORCE

-include .cuninja/deps.mk
"""
