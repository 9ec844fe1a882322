"""The table of changes. To add one, write a function under `@change(WEIGHT)` in one of the `change_*.py` files.

It alters the project's state, the disk, or both, and returns a few words for the history. If it does not apply now, it
touches nothing and returns None, or lets NotNow pass. The walk saves the state afterwards.
"""
from dataclasses import dataclass
from random import Random
from typing import Callable, Iterable, TypeVar

from doors import Door
from project import Project

T = TypeVar("T")


class NotNow(Exception):
    """From a helper that finds, before anything is touched, that the change cannot be made."""


@dataclass
class Turn:
    """What a change works with."""

    project: Project
    door: Door
    random: Random

    def __post_init__(self) -> None:
        self.state = self.project.state

    def pick(self, choices: Iterable[T]) -> T:
        return self.random.choice(list(choices))

    def other(self, current: T, choices: Iterable[T]) -> T:
        return self.pick(choice for choice in choices if choice != current)

    def number(self, current: int | None) -> int:
        """From a small range, so that old contents come back."""
        return self.other(current or 0, range(1, 6))

    def set(self, field: str, value: object) -> str:
        setattr(self.state, field, value)
        return str(value)

    def switch(self, field: str, choices: Iterable[object]) -> str:
        return self.set(field, self.other(getattr(self.state, field), choices))

    def vary(self, field: str, choices: Iterable[object]) -> str:
        """Mostly a new content, at times none: a flag that is always there could keep a step from being skipped."""
        if getattr(self.state, field) is not None and self.random.random() < 0.3:
            return self.set(field, None)
        return self.switch(field, choices)


Apply = Callable[[Turn], str | None]


@dataclass
class Change:
    name: str
    weight: float
    apply: Apply


TABLE: list[Change] = []


def change(weight: float) -> Callable[[Apply], Apply]:
    def register(apply: Apply) -> Apply:
        TABLE.append(Change(apply.__name__.replace("_", "-"), weight, apply))
        return apply

    return register
