"""Pins that come and go, and the fixes for edits and pins that a build has left out."""
import audit
import fixes
import rules
from change_disk import delete_build_folder
from change_ptx import built_units, write_edit
from doors import Wrapper
from hints import Hint, hints_in
from model import TARGETS
from project import Event, Fault
from rules import Unit
from table import NotNow, Turn, change


def pin(turn: Turn, unit: Unit) -> str:
    """The gate must then fail if the output has yet to get the pin's code."""
    project = turn.project
    line = "cuninja ptx pin " + turn.pick([unit.source, f"--kernel {unit.kernel}", f"{unit.source} --arch {unit.arch}"])
    said = fixes.run(turn, line)
    for other in built_units(turn):
        is_chosen = other == unit if "--arch" in line else other.source == unit.source
        if is_chosen and other.path in turn.state.edits:
            fixes.record_pinning(turn.state, other, said)
    if project.built and rules.code_of(project.built, unit) != rules.code_of(turn.state, unit):
        audit.check_gate(project, must_pass=False)
    return f"`{line}`"


@change(20)
def ptx_pin(turn: Turn) -> str | None:
    edited = [unit for unit in built_units(turn) if unit.path in turn.state.edits]
    return pin(turn, turn.pick(edited)) if edited else None


@change(6)
def ptx_edit_and_pin(turn: Turn) -> str:
    unit = turn.pick(built_units(turn))
    return f"{unit.path} {write_edit(turn, unit)} {pin(turn, unit)}"


@change(3)
def ptx_unpin(turn: Turn) -> str | None:
    """Of all a source's pins, or of one; that may also go behind cuninja's back, as in a switch of branches."""
    built_units(turn)
    pins = turn.state.pins
    if not pins:
        return None
    chosen = turn.pick(pins.values())
    by_source = [f"cuninja ptx unpin {chosen.source}"] if chosen.source in turn.state.sources else []
    line = turn.pick([f"cuninja ptx unpin {chosen.path}", f"rm {chosen.path}", *by_source])
    fixes.run(turn, line)
    for gone in [pin for pin in pins.values() if pin.source == chosen.source] if line in by_source else [chosen]:
        fixes.drop(turn.state, gone)
    if line.startswith("rm"):
        turn.project.built = None  # the editable file still holds it
    return f"`{line}`"


def fresh_hints(turn: Turn) -> list[Hint]:
    if Event.PTX_WRITTEN in turn.project.events:
        raise NotNow
    return hints_in(turn.project.advice)


@change(50)
def fix_orphan(turn: Turn) -> str | None:
    """One that stops no build, since it is for another architecture."""
    orphans = rules.orphans(turn.state, built_units(turn))
    if not orphans or Event.PTX_WRITTEN in turn.project.events:
        return None
    return fixes.fix_orphan(turn, turn.pick(orphans), turn.project.advice)


@change(20)
def fix_skipped_pin(turn: Turn) -> str | None:
    """Gives these flags a pin of their own, as the gate has hinted."""
    unserved = {pin.path: pin for _, pin in rules.unserved(turn.state, built_units(turn))}
    if not unserved:
        return None
    for hint in fresh_hints(turn):
        if origin := unserved.get(hint.option("--from") or ""):
            return fixes.carry(turn, hint, origin, is_orphan=False)
    raise Fault(f"there is no hint to carry over one of {sorted(unserved)}:\n{turn.project.advice}")


@change(5)
def rename_outputs(turn: Turn) -> str | None:
    """The nvcc wrapper takes the old outputs for a second build. So this checks its own builds, and then deletes both."""
    project, door = turn.project, turn.door
    old_units = built_units(turn)
    if not isinstance(door, Wrapper) or project.events or not (turn.state.edits or turn.state.pins):
        return None
    # An edit stands in for a stale pin only in its own output, so the new one would rightly stop.
    if any(rules.stale_pins(turn.state, unit) for unit in old_units):
        return None
    words = turn.switch("target", TARGETS)
    project.save()
    log = project.run(door.full_build([]))
    audit.check_contents(project, door)
    audit.check_names(project, door, log)
    audit.check_gate(project, rules.passes_gate(turn.state, door.units(turn.state)))
    for unit in (unit for unit in old_units if unit.path in turn.state.edits):
        fix = next((hint for hint in hints_in(log) if (hint.verb, hint.operand) == ("pin", unit.path)), None)
        if not fix:
            raise Fault(f"there is no hint to pin {unit.path}:\n{log}")
        fixes.record_pinning(turn.state, unit, fixes.run(turn, fix.line))
        words += f" `{fix.line}`"
    project.run(door.full_build([]))
    audit.check_contents(project, door)
    return f"{words}, delete {delete_build_folder(turn)}"
