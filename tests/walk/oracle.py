"""Compares a project's outputs with those of a clean build at the same path."""
import copy
import os
import shutil
from pathlib import Path

from doors import Door
from model import State
from project import Fault, Project


def recorded_dates(project: Project) -> dict[str, int]:
    """With line information, ptxas writes the date of each source into the cubin."""
    paths = project.state.sources if project.state.lineinfo else {}
    return {path: int((project.root / path).stat().st_mtime) for path in paths}


def build_afresh(home: Path, state: State, dates: dict[str, int], door: Door) -> Project:
    project = Project(home, copy.deepcopy(state), door.render)
    for path, date in dates.items():
        os.utime(project.root / path, (date, date))
    if state.edits:
        project.run(door.build_ptx(project))
        for ptx in state.edits:
            project.write_edit(ptx)
    project.run(door.full_build([]))
    return project


class Oracle:
    def __init__(self, door: Door) -> None:
        self.door = door
        self.known: dict[str, dict[str, str]] = {}
        self.disassemblies: dict[str, str] = {}  # by the cubin's digest, since nvdisasm is slow
        self.builds = 0

    def check(self, project: Project) -> None:
        found = self.door.read_outputs(project)
        key = repr((project.state, recorded_dates(project)))
        is_new = key not in self.known or self.unknown_sass(found, self.known[key])
        if is_new:
            self.known[key] = self.build(project, found)
        # Files of sources and architectures that are gone may stay.
        expected = self.known[key] | {
            sass: self.disassemblies[cubin] for sass, cubin in self.cubins_of_sass(found, self.known[key]).items()
        }
        wrong = [path for path in expected if found.get(path) != expected[path]]
        if wrong:
            if not is_new:
                self.build(project, found)  # to look at: the one that is kept may be of another state
            raise Fault("\n".join(f"{'differs' if path in found else 'missing'}: {path}" for path in wrong))
        project.outputs = sorted(expected)

    @staticmethod
    def cubins_of_sass(found: dict[str, str], expected: dict[str, str]) -> dict[str, str]:
        """For each disassembly that was found, the digest of the cubin that it should show."""
        cubins = {path: path.removesuffix(".sass") + ".cubin" for path in found if path.endswith(".sass")}
        return {sass: expected[cubin] for sass, cubin in cubins.items() if cubin in expected}

    def unknown_sass(self, found: dict[str, str], expected: dict[str, str]) -> dict[str, str]:
        cubins = self.cubins_of_sass(found, expected)
        return {sass: cubin for sass, cubin in cubins.items() if cubin not in self.disassemblies}

    def build(self, project: Project, found: dict[str, str]) -> dict[str, str]:
        """Leaves the clean build in `clean`, beside the project's home."""
        self.builds += 1
        home, dates = project.home, recorded_dates(project)
        parked, kept = home.with_name("parked"), home.with_name("clean")
        shutil.rmtree(kept, ignore_errors=True)
        # A rename this far up changes no date in the project, which might wake a build that would have slept.
        home.rename(parked)
        try:
            clean = build_afresh(home, project.state, dates, self.door)
            outputs = self.door.read_outputs(clean)
            for sass, cubin in self.unknown_sass(found, outputs).items():
                clean.run(self.door.full_build([sass]))
                self.disassemblies[cubin] = self.door.read_outputs(clean)[sass]
            return outputs
        except Fault as fault:
            raise Fault(f"in the clean build: {fault}") from None
        finally:
            home.rename(kept)
            parked.rename(home)
