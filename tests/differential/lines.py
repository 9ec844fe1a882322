"""Random calls of nvcc, most of them valid."""
import random
import shlex
from dataclasses import dataclass, field

from options import Option

# Each with its weight. The rest of nvcc's modes come with its other options.
MODES = {"--compile": 50, "--device-c": 14, "--device-w": 4, "--ptx": 7, "--cubin": 7, "--fatbin": 4, "--lib": 4,
         "--device-link": 3, "--link": 2, "": 5}
LINKS = {"--lib", "--device-link", "--link", ""}
# The options that the nvcc wrapper acts on come up more often than the rest, each with its chance.
FAVOURED = {"--output-file": 0.45, "--output-directory": 0.15, "--relocatable-device-code": 0.12, "--define-macro": 0.3,
            "--include-path": 0.15, "--system-include": 0.1, "--compiler-options": 0.2, "--gpu-architecture": 0.3}
# These always go to the real nvcc, so two in three are put back.
SELDOM = {"--clean-targets", "--cuda", "--dryrun", "--fdevice-time-trace", "--generate-dependencies",
          "--generate-nonsystem-dependencies", "--help", "--keep", "--keep-dir", "--list-gpu-arch", "--list-gpu-code",
          "--ltoir", "--preprocess", "--relocatable-link", "--run", "--save-temps", "--time", "--verbose", "--version"}
DEPFILE_OPTIONS = ["--dependency-output", "--dependency-target-name", "--generate-dependency-targets"]
FORWARDED = ["-fPIC", "-Wall", "-pthread", "-fno-strict-aliasing", "-march=x86-64", "-Wl,-z,now", "-pipe", "-ggdb",
             "-fstack-usage", "-Wno-unused", "-funknown-to-all"]
BAD_VALUES = ["1", "", "TRUE", "x y", "-1", "true,false"]
VARIABLES = {"NVCC_CCBIN": "gcc", "PTXAS_FLAGS": "-O1", "CUDAFE_FLAGS": "--display_error_number", "INCLUDES": "-Iinc",
             "SYSTEM_INCLUDES": "-isystem inc", "LIBRARIES": "-lm", "NVLINK_FLAGS": "-w", "NVVM_FLAGS": "-O1",
             "OCG_FLAGS": "-O1", "CPATH": "inc", "CPLUS_INCLUDE_PATH": "inc"}


@dataclass
class Line:
    words: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        settings = [f"{name}={shlex.quote(value)}" for name, value in self.environment.items()]
        return " ".join([*settings, "nvcc", shlex.join(self.words)])


def spell(option: Option, draw: random.Random) -> list[str]:
    name = draw.choice([option.long, option.short])
    if not option.values:
        return [name]
    value = draw.choice(BAD_VALUES if draw.random() < 0.015 else option.values)
    spellings = [[name, value], [f"{name}={value}"]]
    if name in ["-D", "-U", "-I", "-L", "-l", "-O", "-t", "-m"]:
        spellings.append([name + value])
    return draw.choice(spellings)


def draw_inputs(mode: str, has_one_output: bool, draw: random.Random) -> list[list[str]]:
    inputs = [[draw.choice(["k.cu", "k.cu", "./k.cu", "src/my kernel.cu", "src/../k.cu", "@ROOT@/k.cu"])]]
    if draw.random() < 0.06:
        inputs = [["-x", "cu"], ["src/cuda.cpp"]]
    elif mode in ["--device-c", "--cubin", "--fatbin"] and draw.random() < 0.08:
        inputs = [["built/value.ptx"]]
    elif mode in ["--link", ""]:
        inputs.append([draw.choice(["main.cpp", "built/main.o"])])
    elif (mode in LINKS or not has_one_output) and draw.random() < 0.15:
        inputs.append([draw.choice(["src/second.cu", "main.cpp"])])
    return inputs


def draw_options(options: dict[str, Option], mode: str, draw: random.Random) -> list[str]:
    names = [mode] if mode else []
    names += [name for name, chance in FAVOURED.items() if draw.random() < chance]
    if draw.random() < 0.35:
        names.append(draw.choice(["--generate-dependencies-with-compile",
                                  "--generate-nonsystem-dependencies-with-compile"]))
        names += [name for name in DEPFILE_OPTIONS if draw.random() < 0.35]
    others = draw.sample(sorted(options), draw.randint(1, 3))
    return names + [name for name in others if name not in SELDOM or draw.random() < 1 / 3]


def draw_line(options: dict[str, Option], seed: int, number: int) -> Line:
    """The same for the same toolkit, seed and number, whichever lines come before it."""
    draw = random.Random(f"{seed} {number}")
    mode = draw.choices(list(MODES), list(MODES.values()))[0]
    names = draw_options(options, mode, draw)
    arguments = [spell(options[name], draw) for name in names]
    if draw.random() < 0.1:
        arguments += [["-forward-unknown-to-host-compiler"], [draw.choice(FORWARDED)]]
    arguments += draw_inputs(mode, "--output-file" in names or "--dependency-output" in names, draw)
    draw.shuffle(arguments)

    line = Line()
    share_in_variables = draw.choice([0, 0, 0.4])
    for words in arguments:
        if draw.random() >= share_in_variables:
            line.words += words
            continue
        name = draw.choice(["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"])
        line.environment[name] = " ".join([line.environment.get(name, ""), *words])
    if draw.random() < 0.15:
        name = draw.choice(sorted(VARIABLES))
        line.environment[name] = VARIABLES[name]
    return line
