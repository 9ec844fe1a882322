"""Random PTX modules, and random edits that fit any module. The code is assembled, never run."""
import re
from collections.abc import Callable
from random import Random

FUNCTION = re.compile(r"^(?:\.\w+ )?\.(entry|func)\s+(?:\([^)]*\)\s*)?([\w$]+)\s*\([^{;]*^\{\n(.*?)^\}\n", re.M | re.S)
BLOCK = re.compile(r"\t\{ // block\n.*?\t\} // end\n", re.S)
PRELUDE = """.address_size 64
.extern .func (.param .b32 result) vprintf(.param .b64 format, .param .b64 values);
.extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d, .param .b64 e);
.global .align 4 .b8 table[16] = {1, 0, 0, 0, 2};
.global .align 4 .f32 total;
.global .align 1 .b8 $str[4] = {37, 100, 10};
.const .align 4 .b8 weights[64] = {1, 2, 3};
.const .align 8 .b8 limits[16];
"""


def block(*lines: str) -> str:
    """Reads and writes memory at `at`, so that ptxas cannot drop it."""
    start = [".reg .b64 at, w<4>;", ".reg .b32 i<4>;", ".reg .f32 f<4>;", ".reg .f64 d<3>;", ".reg .pred p;",
             "mov.u64 at, %clock64;", "ld.volatile.global.u32 i0, [at];", "mov.b32 f0, i0;"]
    end = ["st.volatile.global.f32 [at], f0;"]
    return "\t{ // block\n" + "".join(f"\t{line}\n" for line in [*start, *lines, *end]) + "\t} // end\n"


def arithmetic(random: Random) -> str:
    steps = ["fma.rn.f32 f0, f0, f0, 0f3F8%05X;", "mul.f32 f0, f0, 0f400%05X;", "max.f32 f0, f0, 0f410%05X;"]
    return block(*(random.choice(steps) % random.getrandbits(20) for _ in range(random.randint(1, 40))))


def live_values(count: int) -> str:
    loads = [f"ld.volatile.global.f32 v{i}, [at+{4 * i}];" for i in range(count)]
    stores = [f"st.volatile.global.f32 [at+{4 * i}], v{count - 1 - i};" for i in range(count)]
    return block(f".reg .f32 v<{count}>;", *loads, *stores)


def loop(random: Random) -> str:
    label = f"L{random.getrandbits(40)}"
    return block(f"{label}:", "fma.rn.f32 f0, f0, f0, f0;", f"add.s32 i0, i0, {random.randint(1, 9)};",
                 "setp.lt.s32 p, i0, 999;", f"@p bra {label};")


def switch(random: Random) -> str:
    labels = [f"L{random.getrandbits(40)}" for _ in range(random.randint(3, 7))]
    cases = [f"{label}: st.volatile.global.u32 [at+{8 * i}], i0;" for i, label in enumerate(labels)]
    return block(f"T{labels[0]}: .branchtargets {', '.join(labels)};", f"brx.idx i0, T{labels[0]};", *cases)


def array(random: Random, space: str) -> str:
    name = f"a{random.getrandbits(40)}"
    return block(f".{space} .align {random.choice([4, 8, 16])} .b8 {name}[{4 * random.randint(1, 200)}];",
                 f"mov.u32 i1, {name};", "add.s32 i2, i1, i0;", f"st.{space}.f32 [i2], f0;",
                 "bar.sync 0;" if space == "shared" else "", f"ld.{space}.f32 f0, [i1];")


def outside_shared(name: str) -> str:
    return block(f"mov.u32 i1, {name};", "add.s32 i1, i1, i0;", "ld.volatile.shared.f32 f0, [i1];")


def constant(random: Random) -> str:
    name, space = f"c{random.getrandbits(40)}", random.choice(["const", "global"])
    if random.random() < 0.15:
        return block(f".{space} .align 4 .b8 {name}[8] = {{{random.randrange(256)}}};", f"ld.{space}.f32 f0, [{name}];")
    return block(random.choice([
        f"ld.const.f32 f0, [weights+{4 * random.randrange(16)}];", "ld.const.f32 f0, [limits+8];",
        "ld.global.f32 f0, [table+4];", "atom.global.add.f32 f0, [total], f0;",
        f"cvt.f64.f32 d0, f0; fma.rn.f64 d0, d0, 0d3FF{random.getrandbits(52):013X}, d0; cvt.rn.f32.f64 f0, d0;"]))


def call(random: Random) -> str:
    return block(".param .b32 in;", ".param .b32 out;", "st.param.f32 [in], f0;",
                 f"call.uni (out), helper{random.randrange(2)}, (in);", "ld.param.f32 f0, [out];")


def printf(random: Random) -> str:
    return block(".param .b64 format;", ".param .b64 values;", ".param .b32 out;", "cvta.global.u64 w0, $str;",
                 "st.param.b64 [format], w0;", f"add.s64 w1, at, {random.randrange(99)};", "st.param.b64 [values], w1;",
                 "call.uni (out), vprintf, (format, values);")


def assertion(random: Random) -> str:
    return block(*(f".param .b64 x{i}; st.param.b64 [x{i}], at;" for i in range(4)), ".param .b32 line;",
                 f"st.param.b32 [line], {random.randrange(999)};", "setp.eq.s32 p, i0, 0;",
                 "@p call __assertfail, (x0, x1, line, x2, x3);")


def warp(random: Random) -> str:
    return block(random.choice(["shfl.sync.bfly.b32 f0, f0, 1, 31, -1;", "bar.sync 3;", "membar.gl;",
                                "redux.sync.add.s32 i0, i0, -1; mov.b32 f0, i0;", "setp.eq.s32 p, i0, 7; @p exit;",
                                "setp.eq.s32 p, i0, 7; @p trap;", "mov.u32 i0, %ctaid.z; mov.b32 f0, i0;"]))


def division(random: Random) -> str:
    return block(random.choice(["ld.global.f32 f1, [at+4]; div.rn.f32 f0, f0, f1;", "sqrt.rn.f32 f0, f0;",
                                "ld.global.u64 w0, [at+8]; div.u64 at, at, w0;"]))


def tensor_memory(random: Random) -> str:
    name, columns = f"t{random.getrandbits(40)}", random.choice([32, 64])
    return block(f".shared .align 4 .b32 {name};", f"mov.u32 i1, {name};",
                 f"tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [i1], {columns};", "ld.shared.u32 i0, [i1];",
                 f"tcgen05.dealloc.cta_group::1.sync.aligned.b32 i0, {columns};")


# Those that need nothing of the module.
PLAIN: dict[str, Callable[[Random], str]] = {
    "grow": arithmetic, "loop": loop, "switch": switch, "warp": warp, "division": division,
    "registers": lambda random: live_values(random.randint(8, 60)),
    "spills": lambda random: live_values(random.randint(260, 280)),
    "stack": lambda random: array(random, "local"),
    "shared": lambda random: array(random, "shared"),
}
BLOCKS = PLAIN | {"constants": constant, "call": call, "printf": printf, "assert": assertion}


def with_places(random: Random, text: str) -> str:
    """Adds line information as cicc would, but for the start of some functions."""
    def place(line: re.Match[str]) -> str:
        number = random.randint(1, 300)
        inlined = f"\t.loc 2 {random.randint(1, 99)} 5, function_name $L__info_string0, inlined_at 1 {number} 3\n"
        return random.choice([f"\t.loc 1 {number} 3\n", f"\t.loc 1 {number} 3\n{inlined}", ""]) + line[0]

    text = re.sub(r"(?m)^\t(mov|ld|ret)", place, text)
    return text + '.file 1 "a.cu"\n.file 2 "b.h"\n.section .debug_str\n{\n$L__info_string0:\n.b8 102,0\n}\n'


def new_module(random: Random, version: str, arch: str, may_use_tensor_memory: bool) -> str:
    kinds = [kind for kind in BLOCKS if kind != "spills" and random.random() < 0.7] or ["grow"]
    outside = random.choice([[], [], ["dynamic"], ["dynamic", "common"]])
    text = f".version {version}\n.target {arch}\n{PRELUDE}"
    text += ".extern .shared .align 16 .b8 dynamic[];\n" * ("dynamic" in outside)
    text += ".shared .align 4 .b8 common[256];\n" * ("common" in outside)
    for number in range(2):
        body = "".join(random.choice([arithmetic, loop, division])(random) for _ in range(random.randint(1, 3)))
        text += (f".func (.param .b32 result) helper{number}(.param .b32 x)\n{{\n\t.reg .f32 y;\n"
                 f"\tld.param.f32 y, [x];\n{body}\tst.param.f32 [result], y;\n\tret;\n}}\n")
    for number in range(random.randint(3, 7)):
        blocks = [BLOCKS[random.choice(kinds)](random) for _ in range(random.randint(1, 4))]
        blocks += [outside_shared(name) for name in outside if random.random() < 0.3]
        if may_use_tensor_memory and arch == "sm_100a" and random.random() < 0.4:
            blocks.append(tensor_memory(random))
        bound = random.choice(["", "", ".maxntid 256, 1, 1\n", ".maxnreg 32\n"])
        linkage = random.choice([".visible ", ".visible ", ".weak ", ""])
        text += f"{linkage}.entry kernel{number}(.param .u64 p{number})\n{bound}{{\n{''.join(blocks)}\tret;\n}}\n"
    return text


def replace_one(random: Random, pattern: str | re.Pattern[str], body: str, new: str) -> str:
    matches = list(re.finditer(pattern, body))
    if not matches:
        return body
    found = random.choice(matches)
    return body[:found.start()] + found.expand(new) + body[found.end():]


def edit_body(random: Random, kind: str, body: str) -> str:
    if kind == "shrink" and BLOCK.search(body):
        return replace_one(random, BLOCK, body, "")
    if kind == "shrink":
        return replace_one(random, r"(?m)^\tst\.(global|shared)[^;]*;", body, "")
    if kind == "number":
        return replace_one(random, r"(?m)^(\t(?:add|mul\.lo|and|st\.param)\.[sb]\d+\s[^;]*, )\d+;", body,
                           rf"\g<1>{random.randrange(5000)};")
    if kind == "comment":
        return replace_one(random, r"(?m);$", body, random.choice(["; // note", ";\n\n", ";\n\t/* two\n\tlines */"]))
    if kind == "place":
        return replace_one(random, r"(?m)^\t\.loc\s1 \d+ \d+\n(?!\t\.loc)", body, f"\t.loc 1 {random.randint(1, 300)} 9\n")
    new = BLOCKS[kind](random)
    if BLOCK.search(body) and random.random() < 0.5:
        return replace_one(random, r"\t\{ // block\n", body, new + r"\g<0>")
    return replace_one(random, r"(?m)^\tret;\n", body, new + r"\g<0>")


def edit(random: Random, text: str) -> tuple[str, str]:
    """Returns the kind of edit, and the new text."""
    kinds = [*(BLOCKS if PRELUDE in text else PLAIN), "grow", "shrink", "shrink", "number", "number", "comment", "place"]
    while True:
        functions = list(FUNCTION.finditer(text))
        kernels = [function for function in functions if function[1] == "entry"]
        others = [function for function in functions if function[1] == "func"]
        name = kind = random.choice(kinds)
        chosen = [random.choice(kernels)]
        dice = random.random()
        if dice < 0.12 and len(kernels) > 2:
            name, chosen = "several", random.sample(kernels, random.randint(2, 3))
        elif dice < 0.2 and others:
            name, kind, chosen = "device function", random.choice(["grow", "loop", "registers"]), [random.choice(others)]
        new = text
        for function in sorted(chosen, key=lambda function: -function.start()):
            new = new[:function.start(3)] + edit_body(random, kind, function[3]) + new[function.end(3):]
        if new != text:
            return name, new
