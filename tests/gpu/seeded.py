"""Seeded edits of ten kinds of kernel. An edit is wrong if the program itself then prints another hash, or crashes."""
import random
import re
from concurrent.futures import ThreadPoolExecutor

from project import PASSING, Project, expect

KERNELS = "axpy matmul reduce softmax transpose histogram total stencil rms_norm scan".split()
FEWEST = 30

WRONG = {
    "add becomes sub": (r"(?<!\.)\badd(\.f(32|64))", r"sub\1"),
    "mul becomes add": (r"\bmul(\.f32)", r"add\1"),
    "max becomes min": (r"\bmax(\.f32)", r"min\1"),
    "fma loses its addend": (r"fma\.rn(\.f32\s+\S+ \S+ \S+), \S+;", r"mul.rn\1;"),
    "a bound is off by one": (r"setp\.ge(\.s32)", r"setp.gt\1"),
    "a store is dropped": (r"\bst\.(global|shared)\.[^;]*;", ""),
    "a barrier is dropped": (r"bar\.sync\s+0;", ""),
    "a constant is off": (r"(0f[0-9A-F]{2})[0-7]([0-9A-F]{5})", r"\g<1>9\2"),
    "a load is one element off": (r"(ld\.(global|shared)\.[fu]32\s+\S+ \[%\w+)\]", r"\1+4]"),
    "rounding goes towards zero": (r"\b(cvt|fma)\.rn\.", r"\1.rz."),
    "a shuffle has another distance": (r"(shfl\.sync\.bfly\.b32\s+\S+ \S+ )%r\d+", r"\g<1>3"),
    "the block's index is lost": (r"%ctaid\.x", "0"),
}

HARMLESS = {
    "operands trade places": (r"\b((?:add|mul)\.(?:f32|f64|s32|s64)\s+%\w+, )(%\w+), (?!\2;)(%\w+);", r"\1\3, \2;"),
    "factors trade places": (r"(fma\.rn\.f32\s+%\w+, )(%\w+), (?!\2,)(%\w+),", r"\1\3, \2,"),
    "a load gets a cache hint": (r"ld\.global(\.[fu]\d+)", r"ld.global.cg\1"),
    "a store gets a cache hint": (r"st\.global(\.[fu]\d+)", r"st.global.cs\1"),
    "a barrier is doubled": (r"bar\.sync\s+0;", r"bar.sync 0; bar.sync 0;"),
    "a fence is added": (r"\b(st\.global|atom\.global)", r"membar.gl; \1"),
    "a thread sleeps": (r"\b(ld\.global)", r"nanosleep.u32 200; \1"),
    "a shift becomes a product": (r"shl\.b32(\s+%\w+, %\w+), (\d+);", lambda m: f"mul.lo.s32{m[1]}, {1 << int(m[2])};"),
    "registers are capped": (r"\)\n\{", ")\n.maxnreg 24\n{"),
}


def mutation(rules, generator, names, kernel):
    def change(text):
        fitting = [name for name, (pattern, _) in rules.items() if re.search(pattern, text)]
        names[kernel] = generator.choice(fitting)
        pattern, replacement = rules[names[kernel]]
        place = generator.choice(list(re.finditer(pattern, text)))
        new = replacement(place) if callable(replacement) else place.expand(replacement)
        return text[: place.start()] + new + text[place.end() :]

    return change


def one_round(rules, seed):
    """Edits each kernel once. Each runs in a process of its own, so that a crash stops no other."""
    with Project("kinds.cu") as project:
        names = {}
        generator = random.Random(seed)
        project.edit({kernel: mutation(rules, generator, names, kernel) for kernel in KERNELS})
        results, done = project.verdicts("verify", "--", "sh", "-c", 'for k; do build/app $k; done; true', "-", *KERNELS)
        return [(kernel, names[kernel], results[kernel], done.stderr.splitlines()) for kernel in KERNELS]


def right_lines():
    with Project("kinds.cu") as project:
        return {kernel: project.run("build/app", kernel).stdout.strip() for kernel in KERNELS}


def run(seed, rounds=4):
    with ThreadPoolExecutor() as pool:
        right = pool.submit(right_lines)
        wrong = [pool.submit(one_round, WRONG, f"{seed} wrong {i}") for i in range(rounds + 1)]
        harmless = [pool.submit(one_round, HARMLESS, f"{seed} harmless {i}") for i in range(rounds)]
    faults, counts = [], {"wrong": 0, "caught": 0, "harmless": 0, "passed": 0, "unseen by the program": 0}
    for is_harmless, trials in ((False, wrong), (True, harmless)):
        for kernel, name, results, lines in (trial for each in trials for trial in each.result()):
            outcomes = {result["result"] for result in results}
            is_same = right.result()[kernel] in lines
            print(f"  {kernel}: {name}: {', '.join(sorted(outcomes))}")
            if is_harmless:
                expect(is_same, kernel, name, "is not harmless")
            elif is_same:
                counts["unseen by the program"] += 1
                continue
            is_right = outcomes <= set(PASSING) if is_harmless else bool(outcomes & {"differs", "race", "crash"})
            counts["harmless" if is_harmless else "wrong"] += 1
            counts["passed" if is_harmless else "caught"] += is_right
            if not is_right:
                faults.append((kernel, name, results))
    print(" ", counts)
    expect(not faults, *faults)
    expect(counts["wrong"] >= FEWEST and counts["harmless"] >= FEWEST, "too few edits")


def barriers():
    """Drops each barrier in turn. Most of these races never show in the program itself."""

    def without(number):
        def change(text):
            place = list(re.finditer(r"bar\.sync\s+0;", text))[number]
            return text[: place.start()] + text[place.end() :]

        return change

    def outcomes(numbers):
        with Project("kinds.cu") as project:
            project.edit({kernel: without(number) for kernel, number in numbers.items()})
            results, _ = project.verdicts("verify", "--", "sh", "-c", "for k; do build/app $k; done", "-", *numbers)
            return {(kernel, number): results[kernel][0]["result"] for kernel, number in numbers.items()}

    # Each of these orders the accesses of different warps.
    rounds = [{"matmul": 0, "reduce": 0, "scan": 0}, {"matmul": 1, "reduce": 1, "scan": 1}, {"transpose": 0, "reduce": 2, "scan": 9}]
    with ThreadPoolExecutor() as pool:
        found = {edit: outcome for each in pool.map(outcomes, rounds) for edit, outcome in each.items()}
    print(" ", found)
    expect(set(found.values()) <= {"race", "differs"}, found)


def one_element():
    """One thread stores nothing, at each place that the comparison on the GPU treats differently."""
    with Project("kinds.cu") as project:
        project.cuninja("capture", "--kernel", "axpy", "app", "--", "axpy")
        for index in 0, 4096 + 5, 8192 + 2, 16383, 16384, 98303, 98304:
            project.cuninja("ptx", "reset", "kinds.cu")
            project.edit({"axpy": lambda text: re.sub(r"setp\.ge\.s32\s+(%\w+), (%\w+), %\w+;", rf"\g<0> setp.eq.or.s32 \1, \2, {index}, \1;", text)})
            buffers = project.verdicts("replay")[0]["axpy"][0]["buffers"]
            expect([(each["differing"], each["first"]) for each in buffers] == [(1, index)], index, buffers)
