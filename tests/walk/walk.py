"""The loop: change, build, compare."""
import shlex
import shutil
import time
from collections import Counter
from pathlib import Path
from random import Random

from doors import Door
from model import State
from oracle import Oracle, build_afresh
from project import Fault, Project
from table import Change, NotNow, Turn

# Longer than a tick of the clock that dates files, so that a change is newer than the build before it.
TICK = 0.012


class Walk:
    def __init__(self, folder: Path, door: Door, changes: list[Change], seed: int) -> None:
        self.folder = folder
        self.door = door
        self.changes = changes
        self.seed = seed
        self.oracle = Oracle(door)
        self.project = Project(folder / "live", State(), door.render)
        self.history: list[str] = []
        self.counts = Counter({change.name: 0 for change in changes})
        self.log = ""  # what the last step's builds printed

    def step(self, number: int) -> None:
        """Step 0 is the first build."""
        # One generator for each step, so that another set of files to damage shifts no later choice.
        random = Random(f"{self.seed} {number}")
        self.history.append(f"{number}:")
        self.log = ""
        if number:
            time.sleep(TICK)
            self.mend()
            # Mostly one: a change that is noticed can hide one that is not.
            for _ in range(random.choice([1, 1, 1, 2, 2, 3])):
                self.apply_one(Random(random.random()))
        self.build(random)

    def note(self, words: str) -> None:
        self.history[-1] += f" {words};"

    def mend(self) -> None:
        if self.project.state.is_broken():
            for source in self.project.state.sources.values():
                source.broken = False
            self.project.save()
            self.note("mend the error")

    def apply_one(self, random: Random) -> None:
        for change in random.choices(self.changes, [change.weight for change in self.changes], k=100):
            try:
                words = change.apply(Turn(self.project, self.door, random))
            except NotNow:
                continue
            except Fault:
                self.note(change.name)
                raise
            if words is not None:
                self.project.save(in_place=random.random() < 0.5)
                self.counts[change.name] += 1
                self.note(f"{change.name} {words}")
                return

    def build(self, random: Random) -> None:
        project = self.project
        commands = self.door.choose_build(project, random)
        self.history[-1] += " " + " && ".join(f"`{shlex.join(command)}`" for command in commands)
        if project.state.is_broken():
            # The events stay, since a failed build need not have seen them.
            if all(project.attempt(command)[0] == 0 for command in commands):
                raise Fault("a source has an error, but the build passed")
            return
        for command in commands:
            self.log += project.run(command)
        self.oracle.check(project)
        project.events.clear()
        project.requests.clear()

    def start_over(self, number: int) -> None:
        """Sets a faulty project aside, and goes on from a clean build of its state."""
        kept = self.folder / f"step-{number}"
        kept.mkdir()
        for name in ["live", "clean"]:
            if (self.folder / name).exists():
                shutil.move(self.folder / name, kept / name)
        state = self.project.state
        for source in state.sources.values():
            source.broken = False
        self.project = build_afresh(self.folder / "live", state, {}, self.door)
        self.oracle.check(self.project)
        self.project.events.clear()
        self.history = [f"{number}: a clean build"]
