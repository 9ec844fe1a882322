"""Random kernels, and the two changes to each: the one that is made in PTX, and the one that is made in the source."""
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

PRELUDE = """
__device__ __noinline__ unsigned helper(unsigned x, unsigned y) { return x * y + (x >> 3); }
// Keeps the helper in every module, and keeps cicc from fitting it to its callers.
extern "C" __global__ void caller(unsigned *p) { p[0] = helper(p[0], p[1]); }
#define FENCE asm volatile("membar.gl;" ::: "memory")
"""
# K and J are a statement's constants, OP its operator, N its trip count, X and Y two of the variables.
FORMS = {
    "scale": "X = X * K OP Y;",
    "mask": "X = (X OP K) + (Y >> 3);",
    "similar": "X = (X >> 1) OP a[i + J];",
    "load": "X = X * K OP b[i + J];",
    "float": "f = f * K.0f + (float)X;",
    "store": "out[i + J] = X;",
    "fence": "FENCE;",
    "branch": "if (X > K) { out[i + J] = Y; X = X OP a[J]; }",
    "shared": "s[t] = X OP K; __syncthreads(); X += s[(t + J) & 255]; __syncthreads();",
    "call": "X = helper(X, K) OP Y;",
    "unrolled": '_Pragma("unroll") for (int j = 0; j < N; j++) X = X * K OP b[i + J + j];',
    "loop": '_Pragma("unroll 1") for (int j = 0; j < n + N; j++) X = X * K OP a[j + J];',
    "free loop": "for (int j = 0; j < N * 12; j++) X = (X >> 1) + (b[j + J] OP K);",
    "assembly": 'asm("{ .reg .b32 t; xor.b32 t, %0, K; shf.l.wrap.b32 %0, t, t, 5; }" : "+r"(X));',
}
OPERATORS = {"^": "xor.b32", "|": "or.b32", "+": "add.s32"}


@dataclass(frozen=True)
class Statement:
    serial: int
    form: str
    constant: int
    offset: int
    operator: str
    trips: int
    target: str
    other: str

    def has(self, blank: str) -> bool:
        return re.search(rf"\b{blank}\b", FORMS[self.form]) is not None

    def source(self) -> str:
        values = {"K": self.constant, "J": self.offset, "OP": self.operator, "N": self.trips,
                  "X": self.target, "Y": self.other}
        return re.sub(r"\b(K|J|OP|N|X|Y)\b", lambda blank: str(values[blank[0]]), FORMS[self.form])


@dataclass(frozen=True)
class Kernel:
    statements: tuple[Statement, ...]
    read_only: bool = False
    bounds: bool = False

    def source(self, name: str) -> str:
        bounds = "__launch_bounds__(256) " if self.bounds else ""
        restrict = "__restrict__ " if self.read_only else ""
        return "\n    ".join([
            f'extern "C" __global__ void {bounds}{name}(const unsigned *a, const unsigned *{restrict}b, unsigned *out, int n) {{',
            "__shared__ unsigned s[256];",
            "const int t = threadIdx.x, i = blockIdx.x * 256 + t;",
            "unsigned u = a[i], v = t; float f = n;",
            *(statement.source() for statement in self.statements),
            "out[i] = u; out[i + 1] = v; out[i + 2] = (unsigned)f; }\n"])

    def find(self, serial: int) -> int:
        return [statement.serial for statement in self.statements].index(serial)

    def spliced(self, start: int, end: int, *new: Statement) -> "Kernel":
        return replace(self, statements=self.statements[:start] + new + self.statements[end:])

    def exchanged(self, first: int, second: int) -> "Kernel":
        statements = list(self.statements)
        i, j = self.find(first), self.find(second)
        statements[i], statements[j] = statements[j], statements[i]
        return replace(self, statements=tuple(statements))

    def altered(self, serial: int, alter: Callable[[Statement], Statement]) -> "Kernel":
        at = self.find(serial)
        return self.spliced(at, at + 1, alter(self.statements[at]))


@dataclass(frozen=True)
class Change:
    name: str
    # Raises ValueError if the statement that it is about is gone.
    apply: Callable[[Kernel], Kernel]
    # The same change as a user would type it. Without one, the edit is the compiler's code for the changed source.
    edit_ptx: Callable[[str], str] | None = None


def new_constant(random: Random) -> int:
    return random.randrange(10001, 99999, 2)


def new_statement(random: Random, serial: int, form: str | None = None) -> Statement:
    target, other = random.sample(["u", "v"], 2)
    # Some constants repeat, so that there are instructions that look alike.
    constant = 12345 if random.random() < 0.15 else new_constant(random)
    return Statement(serial, form or random.choice(list(FORMS)), constant, 16 * serial + 8,
                     random.choice(list(OPERATORS)), random.randint(1, 4), target, other)


def new_kernel(random: Random) -> Kernel:
    return Kernel(tuple(new_statement(random, serial) for serial in range(random.randint(4, 9))))


def alteration(name: str, serial: int, alter: Callable[[Statement], Statement],
               edit_ptx: Callable[[str], str] | None = None) -> Change:
    return Change(name, lambda kernel: kernel.altered(serial, alter), edit_ptx)


def addition(name: str, serial: int, new: Statement, after: int) -> Change:
    return Change(name, lambda kernel: kernel.spliced(kernel.find(serial) + after, kernel.find(serial) + after, new))


def removal(name: str, serial: int) -> Change:
    return Change(name, lambda kernel: kernel.spliced(kernel.find(serial), kernel.find(serial) + 1))


def changes_of_both_kinds(random: Random, at: Statement) -> list[Change]:
    changes = []
    constant = new_constant(random)
    operator = random.choice([other for other in OPERATORS if other != at.operator])
    if at.has("K"):
        changes += [alteration("constant", at.serial, lambda old: replace(old, constant=constant),
                               lambda ptx: re.sub(rf"\b{at.constant}\b", str(constant), ptx))] * 2
    if at.has("OP"):
        pattern = rf"{OPERATORS[at.operator]}(?=.*\b{at.constant}\b)"
        changes.append(alteration("operator", at.serial, lambda old: replace(old, operator=operator),
                                  lambda ptx: re.sub(pattern, OPERATORS[operator], ptx)))
    return changes


def hint_loads_of_b(ptx: str) -> str:
    pointers: set[str] = set()
    lines = []
    for line in ptx.split("\n"):
        registers = re.findall(r"%rd\d+", line)
        if "ld.global" in line and pointers.intersection(registers):
            line = line.replace("ld.global", "ld.global.nc")
        elif "_param_1]" in line or pointers.intersection(registers[1:]):
            pointers.add(registers[0])
        lines.append(line)
    return "\n".join(lines)


def new_edit(random: Random, kernel: Kernel) -> tuple[Change, Statement]:
    at = random.choice(kernel.statements)
    changes = changes_of_both_kinds(random, at)
    changes.append(addition("add fence", at.serial, new_statement(random, 20, "fence"), 1))
    changes.append(addition("add store", at.serial, new_statement(random, 20, "store"), 1))
    if at.form in ("store", "fence"):
        changes += [removal(f"remove {at.form}", at.serial)] * 3
    if "b[" in FORMS[at.form]:
        changes += [Change("hint", lambda old: replace(old, read_only=True), hint_loads_of_b)] * 2
    if random.random() < 0.2:
        changes.append(Change("bounds", lambda old: replace(old, bounds=True),
                              lambda ptx: ptx.replace(")\n{", ")\n.maxntid 256, 1, 1\n{", 1)))
    return random.choice(changes), at


def new_source_change(random: Random, kernel: Kernel, edited: Statement) -> Change:
    """Half of them are on the edited statement, or next to it."""
    index = random.randrange(len(kernel.statements))
    if random.random() < 0.5:
        index = min(max(kernel.find(edited.serial) + random.randint(-1, 1), 0), len(kernel.statements) - 1)
    at = kernel.statements[index]
    changes = changes_of_both_kinds(random, at)
    changes.append(addition("add", at.serial, new_statement(random, 21), random.randint(0, 1)))
    changes.append(removal("remove", at.serial))
    if at.has("J"):
        changes.append(alteration("index", at.serial, lambda old: replace(old, offset=old.offset + 1)))
    if at.has("N"):
        trips = random.choice([trips for trips in range(1, 6) if trips != at.trips])
        changes += [alteration("trips", at.serial, lambda old: replace(old, trips=trips))] * 2
    if index:
        before = kernel.statements[index - 1]
        changes.append(Change("reorder", lambda old: old.exchanged(before.serial, at.serial)))
    return random.choice(changes)
