"""Random kernels, and the changes that people make to their source."""
from dataclasses import dataclass, replace
from random import Random

PARAMETERS = {"o": "float *o", "p": "float *p", "q": "const int *q", "n": "int n", "a": "float a", "b": "float b"}
SYNC = "__syncthreads();"
# A template names its choices in braces, and a kernel starts with the first of each. A choice's name, less its
# digit, is the kind of change. Each section has its own parts of the arrays, O and P, and leaves its result in v.
COMMON = {
    "stride": ["1", "2", "3"],
    "operator": ["+", "-", "*"],
    "store": ["", "P[i] = 0.5f;", f"{SYNC} P[i ^ 1] = 5.f; {SYNC}", "O[96 + i] = b;"],
    "use": ["", "O[64 + i] = t;", "O[64 + i] = t * t;"],
}
SECTIONS: list[tuple[str, dict[str, list[str]]]] = [
    ("{store} float t = P[i * {stride}] * {constant}; {use} v = t {operator} a;", {}),
    ("float t = {operator1}(P[i * {stride}], {constant}); {use} v = __fadd_rn(t, b);",
     {"operator1": ["__fmul_rn", "__fdiv_rn", "__fsub_rn"]}),
    ("float t = __fdividef(P[i], {constant}); {use} v = t {operator} {constant1};", {}),
    ("float t = sqrtf(P[i] * P[i] + {constant}) / b; {use} v = t * {constant1};", {}),
    ("float t = __fmul_rn(P[i], {constant}); {use} v = __fmul_rn(__fmul_rn(t, b), {constant1});", {}),
    ("{store} const float *r = P + i * {stride1} + {index}; v = r[0] * r[1] + r[2] * r[3] * {constant};",
     {"stride1": ["4", "5", "6"], "index": ["0", "1", "4"]}),
    ("float *r = O + 32 + i * {stride1} + {index}; r[0] = a; r[1] = b * {constant}; v = b;",
     {"stride1": ["2", "3"], "index": ["0", "1"]}),
    (f"__shared__ float s[32]; s[i] = P[i] * {{constant}}; {SYNC} v = s[{{index}}] * {{constant1}};",
     {"index": ["i", "7 - i", "i ^ 1"]}),
    (f"__shared__ float s[4][23]; s[i >> 2][i & 3] = P[i]; {SYNC} v = s[i & 1][i >> 1 & 3] * {{constant}} + {{index}};",
     {"index": ["0", "s[1][2]", "s[0][1]"]}),
    ("v = 0; if (i < {bound}) O[32 + i] = P[i] * {constant};", {"bound": ["n", "n / 2", "n - 1"]}),
    ("v = O[i] + a * P[i] * {constant} + {constant1};", {"constant1": ["0", "1", "b"]}),
    ("v = O[i] * (1 + a * {constant}); {store}", {}),
    ("O[32 + i] = P[i] * {constant}; {store} O[48 + i] = 1.f; v = P[i] * {constant1};", {}),
    ("O[32 + i] = {constant}; v = P[i]; O[32 + {index}] = v * {constant1};", {"index": ["i", "i + 16"]}),
    ('v = 0; int j = 0; _Pragma("unroll 1") do v += P[j * {stride}] * {constant}; while (++j < {bound});',
     {"bound": ["n", "n + 1", "n - 2"]}),
    ('v = 0; _Pragma("unroll") for (int j = 0; j < {bound}; j++) O[32 + j * 16 + i] = P[j * 16 + i] * {constant};',
     {"bound": ["2", "3", "1"]}),
    ("v = P[({index}) & {bound}] * {constant};", {"index": ["i", "i + 1"], "bound": ["31", "3"]}),
    ("int t = q[i] & 127; {use} v = (t + n) & ({bound});", {"bound": ["n - 1", "n * 999"]}),
    ("v = (q[i] * {constant2} + {constant3}) * 3 + n;", {"constant2": ["71", "73"], "constant3": ["2", "5"]}),
    ("float t = fmaxf(P[i] * P[i] - {constant2}, 0.f); {use} v = t * {constant};", {"constant2": ["-1.5f", "2.5f"]}),
    ("v = NAME_f(P[i * {stride}]) {operator} {constant};", {}),
    ("v = NAME_table[{index}] * P[i] + {constant};", {"index": ["1", "2"]}),
    ("v = 0; atomicAdd(O + 32 + {index}, P[i] * {constant});", {"index": ["i", "i / 2"]}),
    ("v = __shfl_xor_sync(__activemask(), {index}, 1) * {constant};", {"index": ["P[0]", "P[i]"]}),
    ("v = __all_sync(__activemask(), i < {bound}) ? P[i] * {constant} : b;", {"bound": ["n", "n - 1"]}),
    ("float l[4] = {{P[i], a, b, {constant}}}; v = l[q[i] & {bound}] * {constant1};", {"bound": ["3", "2"]}),
    ('asm("{{ .reg .f32 t; mul.rn.f32 t, %1, %3; add.rn.f32 %0, t, %2; }}" : "=f"(v) : "f"(P[i * {stride}]), "f"(a), '
     '"f"({constant}));', {}),
]
# A result is stored, added to the kernel's sum, or made from the one before.
ENDINGS = ["O[i] = v;", "O[i] = v;", "O[i] = v;", "sum += v;", "O[i] = v + last;"]
ROOM = 256
MOST_SECTIONS = 4


def new_constant(random: Random) -> str:
    return f"{random.randrange(1025, 9000, 2) / 1024}f"


@dataclass(frozen=True)
class Section:
    template: str
    options: dict[str, list[str]]
    chosen: dict[str, str]
    place: int

    def source(self) -> str:
        at = self.place * ROOM
        return f"{{ float *O = o + {at}, *P = p + {at}, v; {self.template.format(**self.chosen)} last = v; }}\n"


def new_section(random: Random, place: int) -> Section:
    template, own = random.choice(SECTIONS)
    template += " " + random.choice(ENDINGS)
    constants = {name: [new_constant(random), new_constant(random)] for name in ("constant", "constant1")}
    options = {name: values for name, values in (COMMON | constants | own).items() if f"{{{name}}}" in template}
    return Section(template, options, {name: values[0] for name, values in options.items()}, place)


@dataclass(frozen=True)
class Kernel:
    sections: tuple[Section, ...]
    callee: str
    table: str
    has_bounds: bool
    threads: int = 8
    parameters: str = "opqnab"

    def source(self, name: str) -> str:
        body = "".join(section.source() for section in self.sections)
        text = ""
        if "NAME_f" in body:
            text += f'extern "C" __device__ __noinline__ float NAME_f(float x) {{ return {self.callee}; }}\n'
        if "NAME_table" in body:
            text += f"__constant__ float NAME_table[] = {{{self.table}}};\n"
        if "sum" in body:
            body += f"o[{MOST_SECTIONS * ROOM} + i] = sum;\n"
        bounds = f"__launch_bounds__({self.threads})" if self.has_bounds else ""
        text += (f'extern "C" __global__ void {bounds} NAME({", ".join(PARAMETERS[p] for p in self.parameters)}) {{\n'
                 f"int i = threadIdx.x; float sum = 0, last = 1;\n{body}}}\n")
        return text.replace("NAME", name)


def new_kernel(random: Random) -> Kernel:
    sections = tuple(new_section(random, place) for place in range(random.randint(1, MOST_SECTIONS - 1)))
    return Kernel(sections, f"x / {new_constant(random)} + 1.5f", "1.5f, 2.5f, 3.5f", random.random() < 0.2)


def with_choice(kernel: Kernel, place: int, name: str, value: str) -> Kernel:
    return replace(kernel, sections=tuple(
        replace(section, chosen=section.chosen | {name: value}) if section.place == place else section
        for section in kernel.sections))


def change_source(random: Random, kernel: Kernel) -> tuple[str, Kernel]:
    """The kind of change, and the kernel after it."""
    sections = list(kernel.sections)
    at = random.randrange(len(sections))
    changes = []
    for name, values in sections[at].options.items():
        changed = with_choice(kernel, sections[at].place, name, random.choice(values[1:]))
        changes += [(name.rstrip("123"), changed)] * (1 if name.startswith("constant") else 3)
    added = sections.copy()
    added.insert(random.randint(0, len(sections)), new_section(random, MOST_SECTIONS - 1))
    changes.append(("new code", replace(kernel, sections=tuple(added))))
    changes.append(("parameters", replace(kernel, parameters=random.choice(["poqnab", "opqnba"]))))
    if len(sections) > 1:
        changes.append(("removed code", replace(kernel, sections=tuple(sections[:at] + sections[at + 1:]))))
        changes.append(("order", replace(kernel, sections=tuple(reversed(sections)))))
    if kernel.has_bounds:
        changes.append(("launch bounds", replace(kernel, threads=4)))
    if "NAME_f" in sections[at].template:
        changes += [("callee", replace(kernel, callee=f"x / {new_constant(random)} + 1.5f"))] * 6
    if "NAME_table" in sections[at].template:
        changes += [("table", replace(kernel, table="1.5f, 4.5f, 3.5f"))] * 6
    return random.choice(changes)
