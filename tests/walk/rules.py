"""What must become of each edit and pin, worked out from the state alone. Nothing here asks cuninja."""
import dataclasses
from dataclasses import dataclass
from pathlib import PurePath

from model import BASES, UNTUNED, Code, Edit, Flags, Pin, State, Tuning


@dataclass(frozen=True)
class Unit:
    """One source, compiled for one architecture."""

    path: str  # of the editable PTX
    source: str
    arch: str
    kernel: str
    base: int
    flags: Flags

    @property
    def cubin(self) -> str:
        return self.path.replace(f".compute_{self.arch}.ptx", f".sm_{self.arch}.cubin")


def units_of(state: State, holder: str) -> list[Unit]:
    flags = Flags(state.define or 0, (state.define_root, state.lineinfo, state.rdc))
    base = BASES.start + flags.define
    return [
        Unit(f"{holder.format(path)}/{path}.dir/{PurePath(path).stem}.compute_{arch}.ptx", path, arch,
             f"{source.tuned_name}{source.serial}", base + 10 * source.tuned_version, flags)
        for path, source in state.sources.items()
        for arch in (name.removesuffix("-real") for name in state.archs)
    ]


def fits(tuning: Tuning, unit: Unit) -> bool:
    return (tuning.kernel, tuning.base) == (unit.kernel, unit.base)


def pins_of(state: State, unit: Unit) -> list[Pin]:
    return [pin for pin in state.pins.values() if (pin.source, pin.arch) == (unit.source, unit.arch)]


def pin_in_force(state: State, unit: Unit) -> Pin | None:
    return next((pin for pin in pins_of(state, unit) if fits(pin, unit)), None)


def unfit_pins(state: State, unit: Unit) -> list[Pin]:
    """Not the other pins of a kernel that has one in force."""
    is_served = pin_in_force(state, unit)
    return [pin for pin in pins_of(state, unit) if not (is_served and pin.kernel == unit.kernel)]


def is_for_other_flags(state: State, pin: Pin, unit: Unit) -> bool:
    """The present source still fits it under its own flags, or these flags have a pin of their own."""
    if unit.flags in pin.flags:
        return False
    if any(other.kernel == pin.kernel and unit.flags in other.flags for other in unfit_pins(state, unit)):
        return True
    return pin.kernel == unit.kernel and pin.base in (unit.base - unit.flags.define + own.define for own in pin.flags)


def stale_pins(state: State, unit: Unit) -> list[Pin]:
    return [pin for pin in unfit_pins(state, unit) if not is_for_other_flags(state, pin, unit)]


def skipped_pins(state: State, unit: Unit) -> list[Pin]:
    return [pin for pin in unfit_pins(state, unit) if is_for_other_flags(state, pin, unit)]


def stops(state: State, units: list[Unit]) -> list[tuple[Unit, Tuning]]:
    """What must stop a build. A stale pin does not while an edit stands in for it."""
    found: list[tuple[Unit, Tuning]] = []
    for unit in units:
        edit = state.edits.get(unit.path)
        if edit and not fits(edit, unit):
            found.append((unit, edit))
        found += [(unit, pin) for pin in stale_pins(state, unit)
                  if not (edit and (edit.kernel == pin.kernel or pin.path in edit.replaces))]
    return found


def orphans(state: State, units: list[Unit]) -> list[Tuning]:
    """What no compile uses. A pin for another architecture is none if its kernel has one for this build's."""
    served = {(pin.source, pin.kernel) for unit in units for pin in pins_of(state, unit)}
    paths = {unit.path for unit in units}
    return [*(edit for edit in state.edits.values() if edit.path not in paths),
            *(pin for pin in state.pins.values() if (pin.source, pin.kernel) not in served)]


def lost(state: State, units: list[Unit], targets: list[str] | None) -> list[Tuning]:
    """The orphans that must stop a build: all but those for another architecture, in one of the `targets`."""
    def is_lost(orphan: Tuning) -> bool:
        if orphan.source not in state.sources:
            return True
        if isinstance(orphan, Pin):
            return False
        has_target = targets is None or any(orphan.path.startswith(folder) for folder in targets)
        return not has_target or any((unit.source, unit.arch) == (orphan.source, orphan.arch) for unit in units)

    return list(filter(is_lost, orphans(state, units)))


def left_out(state: State, units: list[Unit]) -> list[Tuning]:
    """What a build that passes may lack, and must name: it is for another architecture, or for other flags."""
    return [*orphans(state, units), *(pin for unit in units for pin in skipped_pins(state, unit))]


def code_of(state: State, unit: Unit) -> Code:
    """What a build that passes must put into the output."""
    tuning = state.edits.get(unit.path) or pin_in_force(state, unit)
    return tuning.code if tuning else Code(UNTUNED, unit.base)


def unserved(state: State, units: list[Unit]) -> list[tuple[Unit, Pin]]:
    """The skipped pins of kernels that this build makes with none of their pins."""
    served = {(unit.source, unit.kernel) for unit in units if pin_in_force(state, unit)}
    return [(unit, pin) for unit in units for pin in skipped_pins(state, unit)
            if pin.kernel == unit.kernel and (unit.source, unit.kernel) not in served]


def passes_gate(state: State, units: list[Unit]) -> bool:
    """Whether `ptx status --check` must pass once the outputs are up to date."""
    is_stale = any(stale_pins(state, unit) for unit in units)
    return not (state.edits or is_stale or orphans(state, units) or unserved(state, units))


def merged(tuning: Tuning, unit: Unit) -> Code | None:
    """None for a conflict: the tuning and the source have both changed the second number."""
    if tuning.code.second == tuning.base:
        return Code(tuning.code.first, unit.base)
    return tuning.code if unit.base in (tuning.base, tuning.code.second) else None


def edit_of(unit: Unit, code: Code, replaces: frozenset[str] = frozenset()) -> Edit:
    return Edit(unit.path, unit.source, unit.arch, unit.kernel, unit.base, code, replaces)


def with_edits_only(state: State, units: list[Unit]) -> State:
    """The simplest state that must give the same outputs."""
    edits = [edit_of(unit, code_of(state, unit)) for unit in units]
    return dataclasses.replace(state, pins={}, edits={edit.path: edit for edit in edits if edit.code.first != UNTUNED})
