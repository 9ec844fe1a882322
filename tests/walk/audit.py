"""Holds the outputs, what builds say, and `ptx status --check` to the rules."""
import re

import numbers_in
import rules
import tree
from doors import Door
from model import Pin, Tuning
from project import Fault, Project


def check_contents(project: Project, door: Door) -> None:
    """Each cubin holds the code that it should, the linked output holds them all and no other, and no pin has gone."""
    state = project.state
    codes = {unit.cubin: rules.code_of(state, unit) for unit in door.units(state)}
    expected = {cubin: {code.first, code.second} for cubin, code in codes.items()}
    expected[door.linked(state)] = {number for numbers in expected.values() for number in numbers}
    for path, numbers in expected.items():
        if not (project.root / path).exists():
            raise Fault(f"missing: {path}")
        found = numbers_in.read_binary(project.root / path)
        if found != numbers:
            raise Fault(f"{path} should hold the numbers {sorted(numbers)}, but holds {sorted(found)}")
    pins = [path for path in tree.files_under(project.root, "ptx") if path.endswith(".ptx")]
    if pins != sorted(state.pins):
        raise Fault(f"the pins should be {sorted(state.pins)}, but are {pins}")


def is_named(tuning: Tuning, is_orphan: bool, log: str) -> bool:
    words = [f"{'pin' if isinstance(tuning, Pin) else 'edit'} of {tuning.kernel}(",
             tuning.path if is_orphan else f"{tuning.source} compute_{tuning.arch}"]
    lines = re.findall("(?m)^.*(?:is unused|does not get|skipped).*$", log)
    return any(all(word in line for word in words) for line in lines)


def check_names(project: Project, door: Door, log: str) -> None:
    """What is for another architecture or for other flags must be named. A build may have nothing to run, so once will do."""
    units = door.units(project.state)
    orphans, left_out = rules.orphans(project.state, units), rules.left_out(project.state, units)
    for tuning in left_out:
        if not is_named(tuning, tuning in orphans, log) and tuning.path not in project.named:
            raise Fault(f"this is not in the output, and the build did not say so: {tuning}")
    project.named = {tuning.path for tuning in left_out}
    if re.search("warning: .*is unused", log.rpartition("cuninja: error:")[2]) and not orphans:
        raise Fault("the build warned of an edit or a pin that is unused, but there is none")


def check_gate(project: Project, must_pass: bool) -> str:
    status, output = project.attempt(["cuninja", "ptx", "status", "--check"])
    if status != (0 if must_pass else 1):
        raise Fault(f"`ptx status --check` should {'pass' if must_pass else 'fail'}, but gave {status}:\n{output}")
    return output
