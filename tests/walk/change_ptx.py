"""Hand edits of the PTX."""
import fixes
import numbers_in
import rules
from model import TUNED, Code
from project import Event
from rules import Unit
from table import NotNow, Turn, change


def built_units(turn: Turn) -> list[Unit]:
    """For a change that needs the PTX on disk to be that of the state."""
    units = turn.door.units(turn.state)
    if not turn.project.is_as_built() or rules.stops(turn.state, units) or turn.door.lost(turn.state):
        raise NotNow
    return units


def write_edit(turn: Turn, unit: Unit) -> int:
    """Returns the new number, which no other edit or pin has."""
    state = turn.state
    taken = {tuning.code.first for tuning in [*state.edits.values(), *state.pins.values()]}
    code = Code(turn.pick(number for number in TUNED if number not in taken), rules.code_of(state, unit).second)
    old = state.edits.get(unit.path)
    state.edits[unit.path] = rules.edit_of(unit, code, old.replaces if old else frozenset())
    numbers_in.write_ptx(turn.project.root / unit.path, code, in_place=turn.random.random() < 0.5)
    turn.project.events.add(Event.PTX_WRITTEN)
    return code.first


@change(12)
def ptx_edit(turn: Turn) -> str:
    unit = turn.pick(built_units(turn))
    return f"{unit.path} {write_edit(turn, unit)}"


@change(3)
def ptx_reset(turn: Turn) -> str | None:
    """It takes the edits in files that the source is no longer compiled to, as well."""
    edited = [unit.source for unit in built_units(turn) if unit.path in turn.state.edits]
    if not edited:
        return None
    source = turn.pick(edited)
    fixes.run(turn, f"cuninja ptx reset {source}")
    turn.state.edits = {path: edit for path, edit in turn.state.edits.items() if edit.source != source}
    return source
