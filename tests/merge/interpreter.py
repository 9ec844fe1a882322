"""Runs one block of the PTX that the generated kernels compile to.

It stops at all that is undefined on a GPU, even where it would often work: a race, a misaligned or stray address, a
read-only load of what the kernel writes, or a value that nothing has written.
"""
import functools
import math
import operator
import re
import struct
import zlib
from collections.abc import Callable, Generator
from dataclasses import dataclass, field

MOST_STEPS = 5000
ARRAY_SIZE = 1 << 13
# Each array, variable and local frame has a window of addresses of this size.
WINDOW = 1 << 20
ARRAYS = {"o": 1 * WINDOW, "p": 2 * WINDOW, "q": 3 * WINDOW}
FLOAT, WORD = struct.Struct("f"), struct.Struct("I")

FLOAT_OPERATIONS: dict[str, Callable[..., float]] = {
    "add": operator.add, "sub": operator.sub, "mul": operator.mul, "neg": operator.neg, "abs": abs, "min": min,
    "max": max, "fma": lambda a, b, c: a * b + c, "div": operator.truediv, "rcp": lambda a: 1 / a, "sqrt": math.sqrt,
}
INTEGER_OPERATIONS: dict[str, Callable[..., int]] = {
    "add": operator.add, "sub": operator.sub, "mul": operator.mul, "and": operator.and_, "or": operator.or_,
    "xor": operator.xor, "shl": operator.lshift, "shr": operator.rshift, "not": operator.invert, "neg": operator.neg,
    "min": min, "max": max, "mov": int, "cvta": int, "cvt": int, "mad": lambda a, b, c: a * b + c,
    "selp": lambda a, b, choice: a if choice else b,
    "bfe": lambda a, start, size: a >> start & ((1 << size) - 1),
    "bfi": lambda a, b, start, size: b & ~(((1 << size) - 1) << start) | (a & ((1 << size) - 1)) << start,
}
COMPARISONS = {name + ending: getattr(operator, name) for name in "eq ne lt le gt ge".split() for ending in ("", "u")}


class Fault(Exception):
    pass


def as_float(bits: int) -> float:
    return FLOAT.unpack(WORD.pack(bits & 0xFFFFFFFF))[0]


def as_bits(number: float) -> int:
    return WORD.unpack(FLOAT.pack(number))[0]


def as_type(value: int, kind: str) -> int:
    bits = 1 if kind == "pred" else int(kind[1:])
    value &= (1 << bits) - 1
    return value - (1 << bits) if kind[0] == "s" and value >> (bits - 1) else value


@dataclass(frozen=True)
class Instruction:
    guard: str
    opcode: list[str]
    operands: list[str]


@dataclass
class Function:
    heading: str
    code: list[Instruction] = field(default_factory=list)
    labels: dict[str, int] = field(default_factory=dict)
    variables: dict[str, tuple[str, int]] = field(default_factory=dict)


@functools.lru_cache(maxsize=64)
def parse(text: str) -> Function:
    heading, body = re.sub(r"//.*", "", text).split("{", 1)
    function = Function(heading)
    for line in re.split(r";|(?<=:)\s", body):
        words = re.sub(r"[{}(),|]", " ", line).split()
        if variable := re.search(r"\.(shared|local) .* (\S+)\[(\d+)\]$", line):
            function.variables[variable[2]] = (variable[1], int(variable[3]))
        elif words and words[0].endswith(":"):
            function.labels[words[0][:-1]] = len(function.code)
        elif words and words[0][0] != ".":
            guard = words.pop(0) if words[0][0] == "@" else ""
            function.code.append(Instruction(guard, words[0].split("."), words[1:]))
    return function


class Memory:
    """Words, with who has touched each since the last barrier."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.words: dict[int, int] = {}
        self.sizes = dict.fromkeys(ARRAYS.values(), ARRAY_SIZE)
        self.places: dict[object, int] = {}
        self.touches: dict[int, set[tuple[int, str]]] = {}
        self.read_only: set[int] = set()

    def place(self, name: object, size: int) -> int:
        start = self.places.setdefault(name, (len(self.places) + len(ARRAYS) + 1) * WINDOW)
        self.sizes[start] = size
        return start

    def first_value(self, address: int) -> int:
        if address - address % WINDOW not in ARRAYS.values():
            raise Fault("a load of what nothing has written")
        noise = zlib.crc32(f"{self.seed} {address}".encode())
        return noise % 100_000 if address >= ARRAYS["q"] else as_bits(noise % 4001 / 1000 - 1.9995)

    def touch(self, thread: int, address: int, size: int, kind: str) -> None:
        if address % size:
            raise Fault("a misaligned address")
        if address % WINDOW + size > self.sizes.get(address - address % WINDOW, 0):
            raise Fault("an address out of bounds")
        for word in range(address, address + size, 4):
            others = self.touches.setdefault(word, set())
            if any(who != thread and (how != kind or kind == "st") for who, how in others):
                raise Fault("a race")
            others.add((thread, kind))

    def load(self, address: int) -> int:
        return self.words[address] if address in self.words else self.first_value(address)


# What a thread waits at: ("bar",), or a shuffle or a vote with its value.
Wait = tuple[str, int]


class Thread:
    def __init__(self, module: dict[str, str], memory: Memory, number: int, values: dict[str, int]) -> None:
        self.module, self.memory, self.number = module, memory, number
        self.values = values | {"%tid.x": number}

    def value(self, operand: str) -> int:
        if operand in self.values:
            return self.values[operand]
        if operand.startswith("0f"):
            return int(operand[2:], 16)
        if operand[0] in "-0123456789":
            return int(operand, 0)
        if operand in self.module:
            data = bytes(map(int, re.findall(r"\d+", self.module[operand].split("=")[1]))).ljust(64, b"\0")
            start = self.memory.place(operand, len(data))
            self.memory.words.update({start + 4 * i: word for i, (word,) in enumerate(WORD.iter_unpack(data))})
            return start
        raise Fault(f"a read of {operand}, which nothing has written")

    def address(self, operand: str) -> int:
        return as_type(sum(self.value(part) for part in operand[1:-1].split("+")), "u32")

    def access(self, opcode: list[str], operands: list[str]) -> None:
        place = next(operand for operand in operands if operand[0] == "[")
        data = [operand for operand in operands if operand != place]
        if "param" in opcode:
            name = place[1:-1].split("+")[0]
            to, source = (data[0], name) if opcode[0] == "ld" else (name, data[0])
            self.values[to] = self.value(source)
            return
        address, memory = self.address(place), self.memory
        if opcode[0] in ("atom", "red"):
            memory.touch(self.number, address, 4, "atom")
            self.values[data[0] if opcode[0] == "atom" else "_"] = before = memory.load(address)
            memory.words[address] = as_bits(as_float(before) + as_float(self.value(data[-1])))
            return
        memory.touch(self.number, address, 4 * len(data), opcode[0])
        for lane, operand in enumerate(data):
            word = address + 4 * lane
            if opcode[0] == "st":
                memory.words[word] = as_type(self.value(operand), "u32")
            else:
                self.values[operand] = as_type(memory.load(word), opcode[-1])
            if "nc" in opcode:
                memory.read_only.add(word)

    def compute(self, opcode: list[str], inputs: list[int]) -> int:
        name, kind = opcode[0], opcode[-1]
        if name == "setp":
            return int(COMPARISONS[opcode[1]](*(as_float(x) if kind == "f32" else as_type(x, kind) for x in inputs)))
        if name == "cvt" and opcode[-2] == "f32":
            return as_bits(as_type(inputs[0], kind))
        if kind == "f32" and name in FLOAT_OPERATIONS:
            try:
                return as_bits(FLOAT_OPERATIONS[name](*map(as_float, inputs)))
            except (ArithmeticError, ValueError):
                return as_bits(math.nan)
        typed = [as_type(x, kind) for x in inputs]
        if "wide" in opcode:
            return as_type(typed[0] * typed[1] + sum(inputs[2:]), "u64")
        result_kind = opcode[-2] if name == "cvt" else kind
        return INTEGER_OPERATIONS[name](*typed) & as_type(-1, re.sub(r"^[sf]", "u", result_kind))

    def call(self, operands: list[str]) -> Generator[Wait, list[int], None]:
        result, name, *arguments = operands
        values = {f"{name}_param_{i}": self.value(argument) for i, argument in enumerate(arguments)}
        callee = Thread(self.module, self.memory, self.number, values)
        yield from callee.run(name)
        self.values[result] = callee.value("func_retval0")

    def run(self, name: str) -> Generator[Wait, list[int], None]:
        function = parse(self.module[name])
        for variable, (space, size) in function.variables.items():
            self.values[variable] = self.memory.place((variable, space == "local" and self.number + 1), size)
        at = 0
        for _ in range(MOST_STEPS):
            instruction = function.code[at]
            guard, opcode, operands = instruction.guard, instruction.opcode, instruction.operands
            at += 1
            if guard and bool(self.value(guard.lstrip("@!"))) == ("!" in guard):
                continue
            match opcode[0]:
                case "ret":
                    return
                case "bra":
                    at = function.labels[operands[0]]
                case "ld" | "st" | "atom" | "red":
                    self.access(opcode, operands)
                case "call":
                    yield from self.call(operands)
                case "bar":
                    yield "bar", 0
                case "activemask":
                    self.values[operands[0]] = 0xFF
                case "vote":
                    self.values[operands[0]] = int(all((yield "vote", self.value(operands[1]))))
                case "shfl":
                    lanes = yield "shfl", self.value(operands[-4])
                    self.values[operands[0]] = lanes[(self.number ^ self.value(operands[-3])) % len(lanes)]
                case _:
                    self.values[operands[0]] = self.compute(opcode, [self.value(x) for x in operands[1:]])
        raise Fault("an endless loop")


def check_launch(heading: str, threads: int) -> None:
    for directive, size in re.findall(r"\.(maxntid|reqntid) (\d+)", heading):
        if threads > int(size) or (directive == "reqntid" and threads != int(size)):
            raise Fault("a launch that the kernel does not allow")


def launch(module: dict[str, str], name: str, parameters: str, threads: int, seed: int) -> dict[int, float]:
    """What the kernel changes in the arrays. `module` holds functions and tables by name. For seed 0, `a` is 0."""
    check_launch(parse(module[name]).heading, threads)
    memory = Memory(seed)
    arguments = ARRAYS | {"n": 8, "a": as_bits(seed * 0.75), "b": as_bits(1.25 + seed)}
    values = {f"{name}_param_{i}": arguments[parameter] for i, parameter in enumerate(parameters)}
    running = [Thread(module, memory, number, values).run(name) for number in range(threads)]
    answer = None
    while running:
        waits = []
        for thread in running.copy():
            try:
                waits.append(thread.send(answer))
            except StopIteration:
                running.remove(thread)
        if len({kind for kind, _ in waits}) > 1:
            raise Fault("threads that wait for different things")
        if waits and waits[0][0] == "bar":
            memory.touches.clear()
        answer = [value for _, value in waits]
    if memory.read_only & memory.words.keys():
        raise Fault("a read-only load of what the kernel writes")
    return {address: as_float(word) for address, word in memory.words.items()
            if address < ARRAYS["q"] and word != memory.first_value(address)}


def are_close(first: dict[int, float], second: dict[int, float]) -> bool:
    """Up to rounding, which fused and approximate instructions change."""
    return first.keys() == second.keys() and all(
        math.isclose(value, second[address], rel_tol=1e-5, abs_tol=1e-5) for address, value in first.items())
