"""Runs one thread of the PTX that the generated kernels compile to, and records all that others could notice.

It tells a merge that ptxas only scheduled differently from one that does something else.
"""
import operator
import re
import struct
import zlib
from collections.abc import Callable

ARITHMETIC: dict[str, Callable[..., int]] = {
    "add": operator.add, "sub": operator.sub, "mul": operator.mul, "and": operator.and_, "or": operator.or_,
    "xor": operator.xor, "shl": operator.lshift, "shr": operator.rshift, "not": operator.invert, "neg": operator.neg,
    "min": min, "max": max, "mov": int, "cvta": int, "cvt": int,
    "mad": lambda a, b, c: a * b + c,
    "fma": lambda a, b, c: a * b + c,
    "selp": lambda a, b, choice: a if choice else b,
    "shf": lambda low, high, by: (high << 32 | low) << by >> 32,
    "bfe": lambda a, start, size: a >> start & ((1 << size) - 1),
    "bfi": lambda a, b, start, size: b & ~(((1 << size) - 1) << start) | (a & ((1 << size) - 1)) << start,
}
MOST_STEPS = 100_000


def noise(*of: object) -> int:
    """Often small, so that comparisons go both ways."""
    value = zlib.crc32(repr(of).encode())
    return value >> (value % 3 * 9)


def as_type(value: int, kind: str) -> int:
    bits = 1 if kind == "pred" else int(kind[1:])
    value &= (1 << bits) - 1
    if kind[0] == "s" and value >> (bits - 1):
        return value - (1 << bits)
    return value


class Thread:
    """Floats are treated as whole numbers: wrong, but wrong in the same way for all that are compared."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.values = {"%tid.x": seed * 7 % 256, "%ctaid.x": seed % 5}
        self.memory: dict[tuple[str, int], int] = {}
        self.effects: list[object] = []
        self.loads: set[object] = set()
        self.is_fenced = False

    def value(self, operand: str) -> int:
        if operand.startswith("0f"):
            return int(struct.unpack(">f", bytes.fromhex(operand[2:]))[0])
        if re.fullmatch(r"-?\d+", operand):
            return int(operand)
        if operand.startswith("_ZZ"):
            return 0
        return self.values[operand]

    def address(self, operand: str) -> int:
        return as_type(sum(self.value(part) for part in operand.strip("[]").split("+")), "u32")

    def parameter(self, operand: str) -> int:
        name = operand.strip("[]").split("+")[0]
        if "_param_" not in name:
            return self.values[name]
        return self.seed % 4 if name.endswith("3") else (int(name[-1]) + 1) << 24

    def access(self, opcode: list[str], operands: list[str]) -> None:
        space = opcode[1]
        self.is_fenced = self.is_fenced and space == "param"
        if opcode[:2] == ["ld", "param"]:
            self.values[operands[0]] = self.parameter(operands[1])
        elif space == "param":
            self.values[operands[0].strip("[]").split("+")[0]] = as_type(self.value(operands[1]), "u32")
        elif opcode[0] == "st":
            place = (space, self.address(operands[0]))
            self.memory[place] = as_type(self.value(operands[1]), "u32")
            self.effects.append((place, self.memory[place]))
        else:
            place = (space, self.address(operands[1]))
            self.values[operands[0]] = self.memory.get(place, noise(self.seed, place))
            # A read-only load may move anywhere; any other has to stay between the same stores and fences.
            self.loads.add((place, "nc" if "nc" in opcode else len(self.effects)))

    def execute(self, opcode: list[str], operands: list[str]) -> None:
        if opcode[0] in ("ld", "st"):
            self.access(opcode, operands)
        elif opcode[0] == "bar" or (opcode[0] == "membar" and not self.is_fenced):
            self.effects.append(opcode)
            self.is_fenced = opcode[0] == "membar"
        elif opcode[0] == "membar":
            pass  # both sides added the same fence, which is one change
        elif opcode[0] == "call":
            self.values["retval0"] = noise(self.values["param0"], self.values.get("param1"))
        elif opcode[0] == "setp":
            a, b = (as_type(self.value(operand), opcode[-1]) for operand in operands[1:])
            self.values[operands[0]] = getattr(operator, opcode[1])(a, b)
        else:
            result = ARITHMETIC[opcode[0]](*(as_type(self.value(operand), opcode[-1]) for operand in operands[1:]))
            kind = opcode[-2] if opcode[0] == "cvt" else opcode[-1]
            self.values[operands[0]] = as_type(result, "u64" if "wide" in opcode else "u" + kind[1:].replace("red", "1"))


def behaviour(function: str, seed: int) -> object:
    heading, body = re.sub(r"//.*", "", function).split("{", 1)
    lines = [line.strip() for line in re.split(r"[;{}]|(?<=:)\s", body) if line.strip()]
    thread = Thread(seed)
    at = 0
    for _ in range(MOST_STEPS):
        words = lines[at].replace(",", " ").split()
        at += 1
        if words[0][0] == "@":
            guard = words.pop(0)
            if bool(thread.value(guard.lstrip("@!"))) == ("!" in guard):
                continue
        if words[0] == "ret":
            return re.findall(r"\.maxntid.*", heading), thread.effects, thread.loads
        if words[0].startswith("bra"):
            at = lines.index(words[1] + ":")
        elif words[0][0] not in ".$":
            thread.execute(words[0].split("."), words[1:])
    return "endless"


def behave_alike(first: str, second: str) -> bool:
    return all(behaviour(first, seed) == behaviour(second, seed) for seed in range(12))
