"""The edits that people make to PTX. Each gives all the ways in which it can be typed into a function.

None looks at whether it is right there. The oracle keeps only those that leave the old kernel's results as they are.
"""
import re
from collections.abc import Callable, Iterator

from interpreter import WORD, as_bits, as_float

Module = dict[str, str]
Edit = Callable[[str, Module], Iterator[str]]
EDITS: dict[str, Edit] = {}
FLOAT = r"0f[0-9A-F]{8}"


def edit(function: Edit) -> Edit:
    EDITS[function.__name__.replace("_", " ")] = function
    return function


def find(pattern: str, text: str) -> list[re.Match[str]]:
    """A space in the pattern stands for any white space."""
    return list(re.finditer(pattern.replace(" ", r"\s+"), text))


def replaced(text: str, *changes: tuple[re.Match[str], str]) -> str:
    for match, new in sorted(changes, key=lambda change: -change[0].start()):
        text = text[:match.start()] + new + text[match.end():]
    return text


def each(pattern: str, template: str, text: str) -> Iterator[str]:
    return (replaced(text, (match, match.expand(template))) for match in find(pattern, text))


def declared(text: str, declaration: str) -> str:
    return text.replace("{\n", f"{{\n\t.reg {declaration};\n", 1)


def literal(number: float) -> str:
    return f"0f{as_bits(number):08X}"


def number(text: str) -> float:
    return as_float(int(text[2:], 16))


@edit
def fuse(text: str, _: Module) -> Iterator[str]:
    for product in find(r"mul(?:\.rn)?\.f32 (\S+), (\S+), (\S+);", text):
        for total in find(rf"add(?:\.rn)?\.f32 (\S+), {product[1]}, (\S+);", text):
            fused = total, f"fma.rn.f32 {total[1]}, {product[2]}, {product[3]}, {total[2]};"
            yield replaced(text, fused)
            yield replaced(text, fused, (product, ""))


@edit
def approximate(text: str, _: Module) -> Iterator[str]:
    return each(r"(div|sqrt)\.rn\.f32", r"\1.approx.ftz.f32", text)


@edit
def reciprocal(text: str, _: Module) -> Iterator[str]:
    constants = {match[1]: match[2] for match in find(rf"mov\.f32 (\S+), ({FLOAT});", text)}
    for match in find(r"div\.\w+\.f32 (\S+), (\S+), (\S+);", text):
        divisor = constants.get(match[3], match[3])
        if divisor.startswith("0f"):
            yield replaced(text, (match, f"mul.f32 {match[1]}, {match[2]}, {literal(1 / number(divisor))};"))


@edit
def drop_instruction(text: str, _: Module) -> Iterator[str]:
    return each(r"(?:and|max)\.[bf]32 (\S+), (\S+), \S+;", r"mov.b32 \1, \2;", text)


@edit
def replace_product(text: str, _: Module) -> Iterator[str]:
    for match in find(r"shl\.b32 (\S+), (\S+), (\d+);", text):
        yield replaced(text, (match, f"mul.lo.s32 {match[1]}, {match[2]}, {1 << int(match[3])};"))
    yield from each(r"mad\.lo\.s32 (\S+), (\S+), (\S+), (\S+);", r"mul.lo.s32 %t, \2, \3;\n\tadd.s32 \1, %t, \4;",
                    declared(text, ".b32 %t"))


@edit
def rescale(text: str, _: Module) -> Iterator[str]:
    """A factor moves from one product into a later one."""
    factors = find(rf"(mul\S* \S+, \S+, |mov\.f32 \S+, )({FLOAT})", text)
    for first, second in zip(factors, factors[1:]):
        yield replaced(text, (first, first[1] + literal(number(first[2]) * 2)),
                       (second, second[1] + literal(number(second[2]) / 2)))


def neighbours(accesses: list[re.Match[str]], count: int) -> Iterator[list[re.Match[str]]]:
    places = {(match["base"], int(match["offset"] or 0)): match for match in accesses}
    for base, offset in places:
        group = [places.get((base, offset + 4 * lane)) for lane in range(count)]
        if all(group):
            yield [match for match in group if match]


ADDRESS = r"(?P<address>\[(?P<base>%\w+)(?:\+(?P<offset>\d+))?\])"


@edit
def vector_load(text: str, _: Module) -> Iterator[str]:
    for count in 2, 4:
        for group in neighbours(find(rf"ld\.global\.f32 (?P<data>\S+), {ADDRESS};", text), count):
            first = min(group, key=re.Match.start)
            load = f"ld.global.v{count}.f32 {{{', '.join(match['data'] for match in group)}}}, {group[0]['address']};"
            yield replaced(text, *((match, load if match is first else "") for match in group))


@edit
def vector_store(text: str, _: Module) -> Iterator[str]:
    for low, high in neighbours(find(rf"st\.global\.f32 {ADDRESS}, (?P<data>\S+);", text), 2):
        yield replaced(text, (low, ""), (high, f"st.global.v2.f32 {low['address']}, {{{low['data']}, {high['data']}}};"))


@edit
def read_only_load(text: str, _: Module) -> Iterator[str]:
    return each(r"ld\.global\.(?!nc)", "ld.global.nc.", text)


@edit
def reuse_load(text: str, _: Module) -> Iterator[str]:
    loads = find(r"ld\.global\.f32 (\S+), (\S+);", text)
    for i, first in enumerate(loads):
        for second in loads[i + 1:]:
            if first[2] == second[2]:
                yield replaced(text, (second, f"mov.f32 {second[1]}, {first[1]};"))
    for store in find(r"st\.shared\.f32 (\S+), (\S+);", text):
        yield from each(rf"ld\.shared\.f32 (\S+), {re.escape(store[1])};", rf"mov.f32 \1, {store[2]};", text)


@edit
def remove_barrier(text: str, _: Module) -> Iterator[str]:
    return each(r"bar\.sync 0;", "", text)


@edit
def remove_check(text: str, _: Module) -> Iterator[str]:
    return each(r"@!?%p\d+ bra \S+;", "", text)


@edit
def remove_store(text: str, _: Module) -> Iterator[str]:
    return each(r"st\.global.*", "", text)


def moved(text: str, pattern: str, direction: int) -> Iterator[str]:
    accesses = find(r"(?:ld|st)\.(?:global|shared).*", text)
    for i, access in enumerate(accesses):
        if re.match(pattern, access[0]) and 0 <= i + direction < len(accesses):
            other = accesses[i + direction]
            yield replaced(text, (access, ""), (other, "\n\t".join([other[0], access[0]][::direction])))


@edit
def move_store(text: str, _: Module) -> Iterator[str]:
    return moved(text, "st", 1)


@edit
def move_load(text: str, _: Module) -> Iterator[str]:
    return moved(text, "ld", -1)


@edit
def unroll(text: str, _: Module) -> Iterator[str]:
    return each(r'(\S+):\s+\.pragma "nounroll";([^$]*)(@%p\d+ bra \1;)', r"\1:\2\2\3", text)


@edit
def pad(text: str, _: Module) -> Iterator[str]:
    """The rows of the shared tile get one more element."""
    if "[368]" in text:
        yield re.sub(r"\b92\b", "96", text.replace("[368]", "[384]"))


@edit
def early_return(text: str, _: Module) -> Iterator[str]:
    for load in find(r"ld\.param\.f32 (\S+), \[\w+_param_4\];", text):
        leave = f"setp.eq.f32 %zero, {load[1]}, 0f00000000;\n\t@%zero ret;\n\t"
        for match in find(r"(?:ld|st)\.global", text):
            yield declared(replaced(text, (match, leave + match[0])), ".pred %zero")


@edit
def use_parameter(text: str, _: Module) -> Iterator[str]:
    """`a` is no less than 0, and `b` no less than `a`."""
    for name in re.findall(r"\.entry (\w+)", text):
        load = rf"ld.param.f32 %a, [{name}_param_4];\n\tld.param.f32 %b, [{name}_param_5];\n\tsub.f32 %a, %a, %b;"
        yield from each(r"(st\.global\.f32 \S+,) (\S+);", rf"{load}\n\tmax.f32 %a, %a, 0f00000000;\n\t"
                        r"add.f32 %a, %a, \2;\n\t\1 %a;", declared(text, ".f32 %a, %b"))


@edit
def inline_call(text: str, module: Module) -> Iterator[str]:
    for call in find(r"\{ // callseq[^{]*\[param0\S*, (\S+);[^{]*\),\s*(\w+),[^{]*ld\.param\S* (\S+),[^{]*\} //.*", text):
        body = "\n\t".join(match[0] for match in find(r"(?:div|add)\..*", module[call[2]]))
        body = body.replace("%f", "%own").replace("%own1,", call[1] + ",")
        yield declared(replaced(text, (call, f"{body}\n\tmov.f32 {call[3]}, %own3;")), ".f32 %own<4>")


@edit
def fold_table(text: str, module: Module) -> Iterator[str]:
    for match in find(r"ld\.const\.f32 (\S+), \[(\w+)\+(\d+)\];", text):
        data = bytes(map(int, re.findall(r"\d+", module[match[2]].split("=")[1])))
        yield replaced(text, (match, f"mov.f32 {match[1]}, 0f{WORD.unpack_from(data, int(match[3]))[0]:08X};"))


@edit
def drop_atomic(text: str, _: Module) -> Iterator[str]:
    atomic = r"atom\.global\.add\.f32 (\S+), (\S+), (\S+);"
    yield from each(atomic, r"ld.global.f32 \1, \2;\n\tadd.f32 \1, \1, \3;\n\tst.global.f32 \2, \1;", text)
    yield from each(atomic, r"red.global.add.f32 \2, \3;", text)


@edit
def drop_shuffle(text: str, _: Module) -> Iterator[str]:
    yield from each(r"shfl\S* (%\w+)\S*, (\S+),.*", r"mov.b32 \1, \2;", text)
    yield from each(r"vote\S* (\S+), (\S+),.*", r"mov.pred \1, \2;", text)


@edit
def directive(text: str, _: Module) -> Iterator[str]:
    if ".maxntid" in text:
        yield text.replace(".maxntid", ".reqntid")
    if ".entry" in text:
        yield text.replace(")\n", ")\n.maxnreg 32\n", 1)
