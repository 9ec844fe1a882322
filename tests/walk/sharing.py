"""Shared parses in a walk: its own builds have them, the clean builds do not, and held compilers and builds are killed."""
import contextlib
import os
import shutil
import time
from pathlib import Path
from random import Random
from typing import Iterator

from doors import Door
from drafts import kill_session
from project import Fault, Project
from warm import WarmCompilers


class SharedParses(WarmCompilers):
    def __init__(self) -> None:
        super().__init__()
        # Large enough to be shared on huge pages, and quick to parse.
        header = Path(self.sockets, "padding.h")
        header.write_text("".join(f"extern int padding_{number:0400};\n" for number in range(5500)))
        os.environ.update(CUNINJA_WARM="0", CUNINJA_VERBOSE="1", TMPDIR=self.sockets,
                          NVCC_PREPEND_FLAGS=f"-include {header}")

    def note(self, log: str) -> None:
        for tool in ["preprocessor", "cicc", "cudafe++", "host compiler"]:
            self.counts[f"shared runs of {tool}"] += log.count(f": {tool} shares ")

    def kill_some(self, random: Random) -> None:
        """They last only as long as a build, so this waits for some."""
        deadline = time.monotonic() + 2
        while not self.servers() and time.monotonic() < deadline:
            time.sleep(0.05)
        time.sleep(random.random() * 0.3)
        super().kill_some(random)

    def kill_build(self, project: Project, door: Door, random: Random) -> bool:
        """Now and then. Returns whether it did."""
        if not door.survives_any_kill or random.random() < 0.7:
            return False
        with project.start(door.full_build([])) as process:
            time.sleep(random.random())
            self.counts["builds killed"] += process.poll() is None
            kill_session(process.pid)
        return True

    @contextlib.contextmanager
    def set_aside(self) -> Iterator[None]:
        deadline = time.monotonic() + 30
        while self.servers():
            if time.monotonic() > deadline:
                raise Fault("a held compiler has outlived its build")
            time.sleep(0.05)
        os.environ["CUNINJA_SHARE"] = "off"
        try:
            yield
        finally:
            del os.environ["CUNINJA_SHARE"]

    def close(self) -> None:
        shutil.rmtree(self.sockets, ignore_errors=True)
