"""Changes of flags, and of which sources there are."""
import dataclasses

from doors import BuildFolder
from model import TARGETS, Source
from project import Event
from table import Turn, change

CUDA_NAMES = ["src/a.cu", "src/b.cu", "src/c.cu"]
PART_NAMES = ["x", "y", "z"]


def before_new_units(turn: Turn) -> None:
    turn.project.events.add(Event.NEW_UNITS)
    # A requested file may be no target any more, and then nothing would mend one that was cut short.
    while turn.project.requests:
        (turn.project.root / turn.project.requests.pop()).unlink(missing_ok=True)


def change_units(turn: Turn, field: str, usual: object, others: list[object]) -> str | None:
    """The others make builds dearer, so the walk comes back sooner than it leaves."""
    is_usual = getattr(turn.state, field) == usual
    if is_usual and turn.random.random() > (0.4 if turn.state.pins else 0.2):
        return None
    before_new_units(turn)
    return turn.set(field, turn.pick(others) if is_usual else usual)


@change(1)
def optimisation(turn: Turn) -> str:
    return turn.switch("optimise", [None, "-O1", "-O2"])


@change(1)
def debug(turn: Turn) -> str:
    return turn.set("debug", not turn.state.debug)


@change(1)
def lineinfo(turn: Turn) -> str:
    return turn.set("lineinfo", not turn.state.lineinfo)


@change(3)
def define(turn: Turn) -> str:
    return turn.vary("define", range(1, 4))


@change(1)
def define_root(turn: Turn) -> str:
    return turn.set("define_root", not turn.state.define_root)


@change(3)
def rdc(turn: Turn) -> str | None:
    return change_units(turn, "rdc", False, [True])


@change(4)
def architectures(turn: Turn) -> str | None:
    return change_units(turn, "archs", ("90-real",), [("80-real",), ("90",), ("80-real", "90")])


@change(3)
def library(turn: Turn) -> str | None:
    if not isinstance(turn.door, BuildFolder):
        return None
    return change_units(turn, "library", None, ["shared", "shared", "static"])


@change(2)
def rename_target(turn: Turn) -> str | None:
    if not isinstance(turn.door, BuildFolder):
        return None
    before_new_units(turn)
    return turn.switch("target", TARGETS)


def move_pins(turn: Turn, old: str, new: str) -> bool:
    root, pins = turn.project.root, turn.state.pins
    before, after = f"ptx/{old}.pins", f"ptx/{new}.pins"
    if not (root / before).exists() or (root / after).exists():
        return False
    (root / before).rename(root / after)
    for pin in [pin for pin in pins.values() if pin.source == old]:
        moved = dataclasses.replace(pins.pop(pin.path), path=pin.path.replace(before, after), source=new)
        pins[moved.path] = moved
    return True


@change(3)
def rename_source(turn: Turn) -> str | None:
    """The file keeps its date, and may get the name, and so the outputs, of an earlier one."""
    project, sources = turn.project, turn.state.sources
    free_names = [name for name in CUDA_NAMES if name not in sources]
    if not free_names:
        return None
    before_new_units(turn)
    old, new = turn.pick(sources), turn.pick(free_names)
    (project.root / old).rename(project.root / new)
    sources[new] = sources.pop(old)
    project.files[new] = project.files.pop(old)
    if old in project.future:
        project.future.add(new)
    with_pins = turn.random.random() < 0.3 and move_pins(turn, old, new)
    return f"{old} to {new}{', with its pins' if with_pins else ''}"


@change(0.6)
def add_source(turn: Turn) -> str | None:
    sources = turn.state.sources
    if any(source.serial == 1 for source in sources.values()) or set(CUDA_NAMES) <= set(sources):
        return None
    before_new_units(turn)
    name = turn.pick(name for name in CUDA_NAMES if name not in sources)
    sources[name] = Source(1)
    return name


@change(8)
def delete_source(turn: Turn) -> str | None:
    for name, source in turn.state.sources.items():
        if source.serial == 1:
            before_new_units(turn)
            del turn.state.sources[name]
            return name
    return None


@change(1)
def add_c_source(turn: Turn) -> str | None:
    parts = turn.state.parts
    if len(parts) > 1:
        return None
    name = turn.pick(name for name in PART_NAMES if name not in parts)
    parts[name] = turn.number(None)
    return f"parts/{name}/part.c"


@change(2)
def delete_c_source(turn: Turn) -> str | None:
    """Its folder stays, so only that folder's date tells. The glob keeps one match."""
    if len(turn.state.parts) < 2:
        return None
    name = turn.pick(turn.state.parts)
    del turn.state.parts[name]
    return f"parts/{name}/part.c"
