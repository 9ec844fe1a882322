"""A state on disk, and what has happened to it since the last good build."""
import dataclasses
import enum
import os
import shlex
import signal
import subprocess
from pathlib import Path
from typing import Callable

import tree
from model import State
from sources import VENDOR

TIME_LIMIT = 120


class Fault(Exception):
    """The product did something wrong."""


class Event(enum.Enum):
    """What bears on the next build, or on the changes that can still come before it."""

    NO_RULES = enum.auto()
    NEW_UNITS = enum.auto()  # the PTX files on disk may not be those of the state
    PTX_WRITTEN = enum.auto()
    DAMAGE = enum.auto()


class Project:
    def __init__(self, home: Path, state: State, render: Callable[[State], tree.Files]) -> None:
        self.home = home
        self.state = state
        self.render = render
        self.files: tree.Files = {}
        self.events = {Event.NO_RULES, Event.NEW_UNITS}
        self.outputs: list[str] = []  # of the last good build
        self.requests: set[str] = set()  # files for the next build to make beside its default ones
        self.future: set[str] = set()  # files that were given a date in the future
        self.built: State | None = None  # the state of the last build, if that passed
        self.named: set[str] = set()  # the edits and pins that builds have named since they were last in the output
        self.advice = ""  # what the last step's builds, and then `ptx status --check`, printed
        self.save()

    @property
    def root(self) -> Path:
        return self.home / self.state.place

    def save(self, in_place: bool = True) -> list[Path]:
        """Brings the disk in line with the state."""
        old, self.files = self.files, self.render(self.state)
        return tree.update(self.root, old, self.files, in_place)

    def is_as_built(self) -> bool:
        """Whether only edits and pins have changed since a good build, so that the PTX on disk is that of the state."""
        if not self.built or self.events - {Event.PTX_WRITTEN}:
            return False
        return self.state == dataclasses.replace(self.built, edits=self.state.edits, pins=self.state.pins)

    def start(self, command: list[str]) -> subprocess.Popen[str]:
        environment = os.environ | {
            "PWD": str(self.root),
            "CPATH": f"cpath/{self.state.cpath}",
            "PKG_CONFIG_PATH": os.path.normpath(self.root / VENDOR),
        }
        return subprocess.Popen(command, cwd=self.root, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, errors="replace", start_new_session=True)

    def attempt(self, command: list[str]) -> tuple[int, str]:
        with self.start(command) as process:
            try:
                output, _ = process.communicate(timeout=TIME_LIMIT)
            except (subprocess.TimeoutExpired, KeyboardInterrupt) as error:
                os.killpg(process.pid, signal.SIGKILL)
                if isinstance(error, KeyboardInterrupt):
                    raise
                raise Fault(f"`{shlex.join(command)}` did not end in {TIME_LIMIT} s") from None
        return process.returncode, output

    def run(self, command: list[str]) -> str:
        status, output = self.attempt(command)
        if status != 0:
            raise Fault(f"`{shlex.join(command)}` failed with status {status}:\n{output}")
        return output
