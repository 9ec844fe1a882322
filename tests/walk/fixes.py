"""Runs `cuninja ptx` commands, most of them hinted at, and does to the state what each must do."""
import re
from typing import Callable

import rules
from doors import Command
from hints import Hint, hints_in
from model import Code, Edit, Pin, State, Tuning
from project import Event, Fault
from rules import Unit
from table import Turn

Note = Callable[[str, str], None]  # takes the kind of fix, and its command


def run(turn: Turn, line: str) -> str:
    turn.project.events.add(Event.PTX_WRITTEN)
    return turn.project.run(["sh", "-c", line])


def drop(state: State, tuning: Tuning) -> None:
    (state.edits if isinstance(tuning, Edit) else state.pins).pop(tuning.path)


def add_pin(state: State, unit: Unit, code: Code, replaced: list[Pin], said: str) -> None:
    """It takes over the flags of the pins that it replaces. Only its file's name comes from what cuninja said."""
    folder = re.escape(f"ptx/{unit.source}.pins/")
    named = re.search(rf"(?m)^pinned {unit.kernel}\(.* in ({folder}\S*compute_{unit.arch}\S*)$", said)
    if not named:
        raise Fault(f"{unit.kernel} of {unit.path} should have been pinned:\n{said}")
    for pin in replaced:
        drop(state, pin)
    if named[1] in state.pins:
        raise Fault(f"a new pin has overwritten {state.pins[named[1]]}")
    flags = frozenset([unit.flags]).union(*(pin.flags for pin in replaced))
    state.pins[named[1]] = Pin(named[1], unit.source, unit.arch, unit.kernel, unit.base, code, flags)


def record_pinning(state: State, unit: Unit, said: str) -> None:
    """The unit's edit has become a pin, in place of the kernel's pin that was in force or stale."""
    edit = state.edits.pop(unit.path)
    stale = [pin for pin in rules.stale_pins(state, unit) if pin.kernel == unit.kernel]
    old = [rules.pin_in_force(state, unit), *([pin for pin in stale if pin.path in edit.replaces] or stale)]
    replaced = [pin for pin in old if pin and pin.kernel == unit.kernel]
    for path in edit.replaces - {pin.path for pin in replaced}:
        state.pins.pop(path, None)
    add_pin(state, unit, edit.code, replaced, said)


def record_merge(state: State, unit: Unit, tuning: Tuning, code: Code, replaces_pin: bool = True) -> None:
    """The result is an edit. A pin stays until that is pinned."""
    if isinstance(tuning, Edit):
        drop(state, tuning)
        replaces = tuning.replaces
    else:
        replaces = frozenset([tuning.path] if replaces_pin else [])
    state.edits[unit.path] = rules.edit_of(unit, code, replaces)


def merge_into_conflict(turn: Turn, unit: Unit, hint: Hint, build: Command, note: Note) -> None:
    """No build may accept the markers. Its hint drops them, and with them the edit."""
    project = turn.project
    project.events.add(Event.PTX_WRITTEN)
    status, output = project.attempt(["sh", "-c", hint.line])
    if status == 0 or "conflict" not in output:
        raise Fault(f"both sides have changed one number, but the merge found no conflict:\n{output}")
    status, output = project.attempt(build)
    resets = [hint for hint in hints_in(output) if hint.verb == "reset" and hint.is_in(unit)]
    if status == 0 or "conflict" not in output or not resets:
        raise Fault(f"the build should stop at the conflict, and say how to drop it:\n{output}")
    note("drop a conflict", resets[0].line)
    run(turn, resets[0].line)
    turn.state.edits.pop(unit.path, None)


def due_verbs(state: State, unit: Unit, tuning: Tuning) -> list[str]:
    """The fixes that the build must offer, the likelier ones more than once."""
    verbs = ["reset" if isinstance(tuning, Edit) else "unpin"]
    if tuning.kernel == unit.kernel:
        return verbs + ["merge"] * 3 + ["keep"] * 2
    # Under its new name the kernel may have code of its own.
    is_taken = rules.pin_in_force(state, unit) or state.edits.get(unit.path, tuning) != tuning
    return verbs if is_taken else verbs + ["merge"] * 4


def fix_stop(turn: Turn, stops: list[tuple[Unit, Tuning]], log: str, build: Command, note: Note) -> None:
    """Mends one of the things that the failed build has called stale, with a command from its log."""
    state = turn.state
    named = [(unit, tuning) for unit, tuning in stops if f"of {tuning.kernel}(int*) in {tuning.path} is stale" in log]
    if not named:
        raise Fault(f"the build failed, but did not name what is stale or lost: {[stop for _, stop in stops]}")
    unit, tuning = turn.pick(named)
    offers = {hint.verb: hint for hint in hints_in(log)
              if hint.is_for(unit, tuning) and unit.kernel in (hint.option("--to") or unit.kernel)}
    verbs = due_verbs(state, unit, tuning)
    if missing := set(verbs) - set(offers):
        raise Fault(f"the build has no hint to {' or '.join(sorted(missing))} this: {tuning}")
    hint = offers[turn.pick(verbs)]
    note(f"{hint.verb} {'an edit' if isinstance(tuning, Edit) else 'a pin'}{' --to' if hint.option('--to') else ''}",
         hint.line)
    code = rules.merged(tuning, unit) if hint.verb == "merge" else tuning.code
    if not code:
        merge_into_conflict(turn, unit, hint, build, note)
        return
    said = run(turn, hint.line)
    if hint.verb in ("reset", "unpin"):
        drop(state, tuning)
    elif hint.verb == "keep" and isinstance(tuning, Pin):
        add_pin(state, unit, code, [tuning], said)
    else:
        record_merge(state, unit, tuning, code)


def carry(turn: Turn, hint: Hint, tuning: Tuning, is_orphan: bool) -> str | None:
    """Only onto a kernel with no code of its own, and without a conflict."""
    state = turn.state
    unit = next((unit for unit in turn.door.units(state) if hint.is_in(unit) and unit.kernel == tuning.kernel), None)
    if not unit:
        raise Fault(f"`{hint.line}` names no compile that makes {tuning.kernel}")
    code = rules.merged(tuning, unit)
    if not code or unit.path in state.edits or rules.pin_in_force(state, unit) or rules.stale_pins(state, unit):
        return None
    said = run(turn, hint.line)
    # A pin that other flags or another architecture can use stays.
    record_merge(state, unit, tuning, code, replaces_pin=is_orphan and tuning.arch == unit.arch)
    if isinstance(tuning, Pin):
        record_pinning(state, unit, said)
    return f"`{hint.line}`"


def fix_orphan(turn: Turn, orphan: Tuning, log: str) -> str:
    """Carries it over or drops it, as hinted."""
    hints = hints_in(log)
    verb = "reset" if isinstance(orphan, Edit) else "unpin"
    drops = [hint for hint in hints if (hint.verb, hint.operand) == (verb, orphan.path)]
    carries = [hint for hint in hints if hint.option("--from") == orphan.path]
    if not drops or (not carries and any(unit.kernel == orphan.kernel for unit in turn.door.units(turn.state))):
        raise Fault(f"there is no hint to {'carry over' if drops else 'drop'} {orphan}:\n{log}")
    if carries and turn.random.random() < 0.8 and (words := carry(turn, carries[0], orphan, is_orphan=True)):
        return words
    run(turn, drops[0].line)
    drop(turn.state, orphan)
    return f"`{drops[0].line}`"


def fix_lost(turn: Turn, lost: list[Tuning], log: str, note: Note) -> bool:
    """Mends one of those that the failed build has named. False if it has named none."""
    named = [orphan for orphan in lost if re.search(rf"error: .* in {re.escape(orphan.path)} is unused", log)]
    if named:
        orphan = turn.pick(named)
        note(f"a lost {type(orphan).__name__.lower()}", fix_orphan(turn, orphan, log).strip("`"))
    return bool(named)
