"""Finds the commands that cuninja has hinted at."""
import re
import shlex
from dataclasses import dataclass

from model import Pin, Tuning
from rules import Unit


@dataclass(frozen=True)
class Hint:
    line: str  # for a shell: it may be two commands

    @property
    def words(self) -> list[str]:
        """Of the first command."""
        return shlex.split(self.line.partition(" && ")[0])

    @property
    def verb(self) -> str:
        return self.words[2]

    @property
    def operand(self) -> str:
        return self.words[3]

    def option(self, name: str) -> str | None:
        words = self.words
        return words[words.index(name) + 1] if name in words else None

    def is_in(self, unit: Unit) -> bool:
        return (self.operand, self.option("--arch")) == (unit.source, unit.arch)

    def is_for(self, unit: Unit, tuning: Tuning) -> bool:
        """Whether it is about this stale edit or pin alone."""
        if self.option("--from") or tuning.kernel not in (self.option("--kernel") or ""):
            return False
        return self.operand == tuning.path if isinstance(tuning, Pin) else self.is_in(unit)


def hints_in(log: str) -> list[Hint]:
    return [Hint(line) for line in dict.fromkeys(re.findall(r"(?m): +(cuninja ptx \w+ .*)$", log))]
