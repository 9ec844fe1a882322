"""Hand edits of the PTX."""
from model import Edit
from project import Event
from table import NotNow, Turn, change


def reset(turn: Turn, source: str) -> None:
    if Event.DAMAGE in turn.project.events:
        raise NotNow  # it takes a build to mend the damage
    turn.project.run(["cuninja", "ptx", "reset", source])
    turn.project.events.add(Event.PTX_WRITTEN)
    turn.state.edits = {ptx: edit for ptx, edit in turn.state.edits.items() if edit.source != source}


def before_new_units(turn: Turn) -> str:
    """Drops the edits, which the coming change would rightly make stale, or strand. Returns words for the history."""
    edited = sorted({edit.source for edit in turn.state.edits.values()})
    for source in edited:
        reset(turn, source)
    turn.project.events.add(Event.NEW_UNITS)
    # A requested file may be no target any more, and then nothing would mend one that was cut short.
    while turn.project.requests:
        (turn.project.root / turn.project.requests.pop()).unlink(missing_ok=True)
    return "".join(f" (after ptx reset {source})" for source in edited)


@change(4)
def ptx_edit(turn: Turn) -> str | None:
    project = turn.project
    if project.events & {Event.NEW_UNITS, Event.DAMAGE}:
        return None
    source = turn.pick(turn.state.sources)
    ptx = turn.pick(path for path in project.outputs if path.endswith(".ptx") and f"/{source}.dir/" in path)
    old = turn.state.edits.get(ptx)
    turn.state.edits[ptx] = Edit(source, turn.other(old.number if old else 0, range(77777771, 77777775)))
    project.write_edit(ptx, in_place=turn.random.random() < 0.5)
    project.events.add(Event.PTX_WRITTEN)
    return f"{ptx} {turn.state.edits[ptx].number}"


@change(3)
def ptx_reset(turn: Turn) -> str | None:
    if not turn.state.edits:
        return None
    source = turn.pick(turn.state.edits.values()).source
    reset(turn, source)
    return source
