"""Each fault that the interpreter must see, beside the nearest code that has none."""
import unittest

from interpreter import ARRAYS, Fault, launch

KERNEL = """.entry k(.param .u64 k_param_0) {heading} {{
.shared .align 4 .b8 s[32];
ld.param.u64 %o, [k_param_0]; mov.u32 %i, %tid.x; xor.b32 %j, %i, 1; mov.f32 %one, 0f3F800000;
mad.lo.s32 %mine, %i, 4, %o; mad.lo.s32 %next, %j, 4, %o; mad.lo.s32 %pair, %i, 8, %o; mad.lo.s32 %slot, %i, 4, s;
{body} ret; }}"""
CASES = [
    ("a race", "st.global.f32 [%mine], %one; {} ld.global.f32 %x, [%next];", "bar.sync 0;", ""),
    ("a race", "ld.global.f32 %x, [%next]; {} st.global.f32 [%mine], %one;", "bar.sync 0;", ""),
    ("a race", "{}.f32 [%o], %one;", "red.global.add", "st.global"),
    ("misaligned", "ld.global.v2.f32 {{%x, %y}}, [{}];", "%pair", "%mine"),
    ("out of bounds", "st.shared.f32 [%slot{}], %one;", "", "+4"),
    ("read-only", "st.global.f32 [%mine], %one; ld.global{}.f32 %x, [%mine];", "", ".nc"),
    ("nothing has written", "{} ld.shared.f32 %x, [%slot];", "st.shared.f32 [%slot], %one;", ""),
    ("nothing has written", "add.f32 %x, %one, {};", "%one", "%y"),
]


def run(body: str, heading: str = "") -> dict[int, float]:
    return launch({"k": KERNEL.format(heading=heading, body=body)}, "k", "o", 8, 0)


class Interpreter(unittest.TestCase):
    def test_results(self) -> None:
        self.assertEqual(run("st.global.f32 [%mine], %one;"), {ARRAYS["o"] + 4 * i: 1.0 for i in range(8)})

    def test_faults(self) -> None:
        for fault, body, good, bad in CASES:
            with self.subTest(body):
                run(body.format(good))
                self.assertRaisesRegex(Fault, fault, run, body.format(bad))

    def test_launch(self) -> None:
        run("", ".maxntid 16")
        self.assertRaisesRegex(Fault, "launch", run, "", ".reqntid 16")


if __name__ == "__main__":
    unittest.main()
