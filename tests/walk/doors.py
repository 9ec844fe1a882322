"""The ways to build: how each is started, and what it makes."""
import hashlib
import os
from abc import ABC, abstractmethod
from random import Random

import recipes
import sources
import tree
from model import TARGETS, State, Tuning
from project import Event, Project
from rules import Unit, lost, units_of

Command = list[str]
DEVICE_FILES = (".ptx", ".cicc", ".cubin", ".fatbin", ".sass")


class Door(ABC):
    recipe: str  # the file that says what to build
    folders: tuple[str, ...]  # where builds write
    clean: Command
    watch: Command
    survives_any_kill = True

    @abstractmethod
    def render(self, state: State) -> tree.Files: ...

    @abstractmethod
    def choose_build(self, project: Project, random: Random) -> list[Command]:
        """A plain `ninja` or `make`, unless there are no rules yet."""

    @abstractmethod
    def full_build(self, files: list[str]) -> Command:
        """Builds the files, or all if there are none."""

    @abstractmethod
    def build_ptx(self, state: State) -> Command:
        """Makes the PTX files that the state has edits for, and as little else as it can."""

    @abstractmethod
    def holder(self, state: State) -> str:
        """The folder of the target or the output that a CUDA source is compiled for. `{}` stands for the source."""

    @abstractmethod
    def linked(self, state: State) -> str:
        """The last output that holds all device code."""

    def units(self, state: State) -> list[Unit]:
        return units_of(state, self.holder(state))

    def lost(self, state: State) -> list[Tuning]:
        return lost(state, self.units(state), None)

    @abstractmethod
    def is_output(self, path: str) -> bool: ...

    def is_made_by_cuninja(self, path: str) -> bool:
        return True

    def read_outputs(self, project: Project) -> dict[str, str]:
        paths = filter(self.is_output, tree.files_under(project.root, *self.folders))
        return {path: hashlib.sha256((project.root / path).read_bytes()).hexdigest() for path in paths}


class BuildFolder(Door):
    recipe = "cuninja.json"
    folders = ("build",)

    def __init__(self, backend: str, clean: Command) -> None:
        self.backend = backend
        self.watch = ["cuninja", "watch", "--backend", backend]
        self.clean = [backend, "-C", "build"] + clean

    def render(self, state: State) -> tree.Files:
        return sources.files_of(state) | {self.recipe: recipes.description(state)}

    def choose_build(self, project: Project, random: Random) -> list[Command]:
        command = self.full_build([]) if Event.NO_RULES in project.events else [self.backend, "-C", "build"]
        command.append(random.choice(["-j1", "-j2"]))
        return [command] + [command + self.targets([path]) for path in sorted(project.requests)]

    def full_build(self, files: list[str]) -> Command:
        return ["cuninja", "build", "--backend", self.backend] + self.targets(files)

    def build_ptx(self, state: State) -> Command:
        return self.full_build(list(state.edits))

    def holder(self, state: State) -> str:
        return f"build/{'core' if state.library else state.target}.dir"

    def linked(self, state: State) -> str:
        return "build/" + {None: state.target, "shared": "libcore.so", "static": "libcore.a"}[state.library]

    def lost(self, state: State) -> list[Tuning]:
        return lost(state, self.units(state), [f"build/{state.target}.dir/", self.holder(state)])

    def is_output(self, path: str) -> bool:
        is_program = path.removeprefix("build/") in TARGETS
        return "/.cuninja/" not in path and (is_program or path.endswith(DEVICE_FILES + (".o", ".a", ".so")))

    @staticmethod
    def targets(files: list[str]) -> list[str]:
        return [os.path.relpath(path, "build") for path in files]


class Wrapper(Door):
    recipe = "Makefile"
    folders = (".cuninja", "out")
    clean = ["make", "clean"]
    watch = ["cuninja", "watch", "--", "make"]
    survives_any_kill = False  # its other tools write in place

    def render(self, state: State) -> tree.Files:
        return sources.files_of(state) | {self.recipe: recipes.makefile(state)}

    def choose_build(self, project: Project, random: Random) -> list[Command]:
        return [["make", random.choice(["-j1", "-j2"])]]

    def full_build(self, files: list[str]) -> Command:
        return ["make"] + files

    def build_ptx(self, state: State) -> Command:
        return self.full_build([f"out/{state.target}.objects/{edit.source}.o" for edit in state.edits.values()])

    def holder(self, state: State) -> str:
        return f".cuninja/out/{state.target}.objects/{{}}.o.dir"

    def linked(self, state: State) -> str:
        return "out/app"

    def is_output(self, path: str) -> bool:
        return not path.startswith(".cuninja/saved/") and path.endswith(DEVICE_FILES + (".o",))

    def is_made_by_cuninja(self, path: str) -> bool:
        return path.startswith(".cuninja/") or path.endswith(".cu.o")

    def read_outputs(self, project: Project) -> dict[str, str]:
        # nvcc's own link is not reproducible, so the program is judged by what it prints.
        return super().read_outputs(project) | {"what out/app prints": project.run(["out/app"])}


DOORS: dict[str, Door] = {
    "ninja": BuildFolder("ninja", ["-t", "clean"]),
    "make": BuildFolder("make", ["clean"]),
    "wrapper": Wrapper(),
}
