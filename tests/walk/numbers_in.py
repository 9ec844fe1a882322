"""Reads and writes the numbers of the tuned kernels. No other number in the project is near them."""
import re
from pathlib import Path

import tree
from model import BASES, TUNED, UNTUNED, Code
from project import Fault


def write_ptx(path: Path, code: Code, in_place: bool = True) -> None:
    text = path.read_text()
    for digit, number in [("[47]", code.first), ("5", code.second)]:
        text, count = re.subn(rf"(?<=, ){digit}\d{{7}}(?=;)", str(number), text)
        if count != 1:
            raise Fault(f"{path} has {count} places for the number {number}")
    tree.write(path, text, in_place)


def read_binary(path: Path) -> set[int]:
    """Each is an immediate in the machine code."""
    content = path.read_bytes()
    return {number for number in [UNTUNED, *TUNED, *BASES] if number.to_bytes(4, "little") in content}
