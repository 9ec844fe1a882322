"""The loop: change, build, compare."""
import contextlib
import copy
import shlex
import shutil
import time
from collections import Counter
from pathlib import Path
from random import Random

import audit
import drafts
import fixes
import rules
from doors import Command, Door
from model import Source, State
from oracle import Oracle, build_afresh
from project import Fault, Project
from sharing import SharedParses
from table import Change, NotNow, Turn
from warm import WarmCompilers

# Longer than a tick of the clock that dates files, so that a change is newer than the build before it.
TICK = 0.012
# In a repository from the start, since `ptx pin` asks git what it ignores.
GIT_INIT = ["git", "init", "--quiet", "--template="]


class Walk:
    def __init__(self, folder: Path, door: Door, changes: list[Change], seed: int, warm: WarmCompilers | None) -> None:
        self.folder = folder
        self.warm = warm
        self.door = door
        self.changes = changes
        self.seed = seed
        self.oracle = Oracle(door)
        state = State()
        if isinstance(warm, SharedParses):
            state.sources |= {f"src/alike{serial}.cu": Source(serial) for serial in range(2, 6)}
        self.project = Project(folder / "live", state, door.render)
        self.project.run(GIT_INIT)
        self.history: list[str] = []
        self.counts = Counter({change.name: 0 for change in changes})
        self.fixed: Counter[str] = Counter()  # how builds that stopped were set going
        self.drafts: Counter[str] | None = None  # how watches ended, if the walk has any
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
        kills = Random(f"{self.seed} {number} kills")
        with self.warm.building(self.project.root, kills) if self.warm else contextlib.nullcontext():
            self.watch(Random(f"{self.seed} {number} drafts"))
            if isinstance(self.warm, SharedParses) and not self.project.events:
                if self.warm.kill_build(self.project, self.door, Random(f"{self.seed} {number} killed build")):
                    self.note("kill a build")
            self.build(random)
        if isinstance(self.warm, SharedParses):
            self.warm.note(self.log)

    def watch(self, random: Random) -> None:
        if self.drafts is None or self.project.events or random.random() < 0.3:
            return
        ending, self.log = drafts.watch(self.project, self.door, random)
        self.drafts[ending] += 1
        self.note(f"watch, {ending}")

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
        """After a failed build the events stay, since it need not have seen them."""
        project = self.project
        commands = self.door.choose_build(project, random)
        self.note(" && ".join(f"`{shlex.join(command)}`" for command in commands))
        project.built = None
        if project.state.is_broken():
            if all(project.attempt(command)[0] == 0 for command in commands):
                raise Fault("a source has an error, but the build passed")
            return
        if not self.clear_stops(commands[0], random):
            return
        said = "".join(map(self.run, commands))
        audit.check_contents(project, self.door)
        audit.check_names(project, self.door, self.log)
        with self.warm.set_aside() if self.warm else contextlib.nullcontext():
            self.oracle.check(project)
        must_pass = rules.passes_gate(project.state, self.door.units(project.state))
        project.advice = said + audit.check_gate(project, must_pass)
        project.built = copy.deepcopy(project.state)
        project.events.clear()
        project.requests.clear()

    def run(self, command: Command) -> str:
        output = self.project.run(command)
        self.log += output
        if "cuninja: error:" in output:
            raise Fault(f"`{shlex.join(command)}` passed, but printed an error")
        return output

    def clear_stops(self, build: Command, random: Random) -> bool:
        """Each stale or lost edit or pin must stop the build. Returns False if one is left for a later step."""
        project = self.project
        while True:
            stops, lost = rules.stops(project.state, self.door.units(project.state)), self.door.lost(project.state)
            if not stops and not lost:
                return True
            status, output = project.attempt(build)
            self.log += output
            if status == 0:
                raise Fault(f"the build passed, but cannot have used this: {(lost or [stops[0][1]])[0]}")
            if random.random() < 0.3:
                audit.check_gate(project, False)
            if random.random() < 0.15:
                self.note("leave it stale")
                return False
            turn = Turn(project, self.door, random)
            if not fixes.fix_lost(turn, lost, output, self.note_fix):
                fixes.fix_stop(turn, stops, output, build, self.note_fix)
            time.sleep(TICK)

    def note_fix(self, kind: str, command: str) -> None:
        self.fixed[kind] += 1
        self.note(f"`{command}`")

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
        state.edits, state.pins = {}, {}
        self.project = build_afresh(self.folder / "live", state, {}, {}, "", self.door)
        self.project.run(GIT_INIT)
        self.oracle.check(self.project)
        self.project.events.clear()
        self.history = [f"{number}: a clean build"]
