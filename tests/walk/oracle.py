"""Compares a project's outputs with those of a clean build at the same path.

The clean build has no pins and no history. It gets, as fresh hand edits, the code that the rules expect.
"""
import copy
import os
import re
import shutil
from pathlib import Path

import numbers_in
import rules
from doors import Door
from model import State
from project import Fault, Project


def recorded_dates(project: Project) -> dict[str, int]:
    """With line information, ptxas writes the date of each source into the cubin."""
    paths = project.state.sources if project.state.lineinfo else {}
    return {path: int((project.root / path).stat().st_mtime) for path in paths}


def marks_of(project: Project, state: State) -> dict[str, str]:
    """cuninja's comments on an edit that was kept or merged. Line information puts them into the cubin."""
    return {path: "".join(re.findall(r"(?m)^// cuninja: .*\n", (project.root / path).read_text()))
            for path in state.edits if (project.root / path).exists()}


def git_config(project: Project) -> str:
    """The nvcc wrapper's module ids hold the repository's name."""
    return (project.root / ".git/config").read_text()


def build_afresh(home: Path, state: State, dates: dict[str, int], marks: dict[str, str], config: str,
                 door: Door) -> Project:
    project = Project(home, copy.deepcopy(state), door.render)
    (project.root / ".git").mkdir()
    (project.root / ".git/config").write_text(config)
    for path, date in dates.items():
        os.utime(project.root / path, (date, date))
    if state.edits:
        project.run(door.build_ptx(state))
        for edit in state.edits.values():
            ptx = project.root / edit.path
            numbers_in.write_ptx(ptx, edit.code)
            entry = rf"(?m)^(?=.*\.entry _Z\d+{edit.kernel})"
            ptx.write_text(re.sub(entry, marks.get(edit.path, ""), ptx.read_text()))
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
        state = rules.with_edits_only(project.state, self.door.units(project.state))
        key = repr((state, recorded_dates(project), marks_of(project, state), git_config(project)))
        is_new = key not in self.known or self.unknown_sass(found, self.known[key])
        if is_new:
            self.known[key] = self.build(project, state, found)
        # Files of sources and architectures that are gone may stay.
        expected = self.known[key] | {
            sass: self.disassemblies[cubin] for sass, cubin in self.cubins_of_sass(found, self.known[key]).items()
        }
        wrong = [path for path in expected if found.get(path) != expected[path]]
        if wrong:
            if not is_new:
                self.build(project, state, found)  # to look at: the one that is kept may be of another state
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

    def build(self, project: Project, state: State, found: dict[str, str]) -> dict[str, str]:
        """Leaves the clean build in `clean`, beside the project's home."""
        self.builds += 1
        home, dates, marks = project.home, recorded_dates(project), marks_of(project, state)
        config = git_config(project)
        parked, kept = home.with_name("parked"), home.with_name("clean")
        shutil.rmtree(kept, ignore_errors=True)
        # A rename this far up changes no date in the project, which might wake a build that would have slept.
        home.rename(parked)
        try:
            clean = build_afresh(home, state, dates, marks, config, self.door)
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
