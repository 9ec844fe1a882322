"""Changes of dates and places, and damage to what builds made."""
import os
import shutil
import subprocess
from pathlib import PurePath

import change_inputs as inputs
import change_targets as targets
import tree
from doors import BuildFolder
from project import Event
from table import Turn, change

PLACES = ["one/project", "one/renamed", "two/project"]
# The rules in all their forms, what a folder must remember, and Ninja's own records.
SPARED = ["build.ninja", "Makefile", "cuninja.mk", "compile_commands.json", "deps.mk", "folder.json", "owner",
          ".ninja_*"]
CONTENT_CHANGES = [inputs.kernel_body, inputs.host_code, inputs.c_code, inputs.header, inputs.header_behind_link,
                   inputs.response_file, inputs.version_script, inputs.incbin_data, targets.define]


@change(2)
def future_date(turn: Turn) -> str | None:
    project = turn.project
    ptx = [path for path in project.outputs if path.endswith(".ptx")]
    path = turn.pick([*turn.state.sources, "src/main.c", "include/config.h", turn.door.recipe, *ptx[:1]])
    if not (project.root / path).exists():
        return None
    tree.set_date(project.root / path, tree.HOUR)
    project.future.add(path)
    return path


@change(8)
def present_date(turn: Turn) -> str | None:
    """Dates in the future must not pile up: they may make every build run everything."""
    project = turn.project
    paths = [path for path in sorted(project.future) if (project.root / path).exists()]
    project.future.clear()
    for path in paths:
        os.utime(project.root / path)
    return " ".join(paths) or None


def save_with_old_date(turn: Turn, in_place: bool) -> str:
    apply = turn.pick(CONTENT_CHANGES)
    words = apply(turn)
    for path in turn.project.save(in_place):
        tree.set_date(path, -24 * tree.HOUR)
    return f"{apply.__name__.replace('_', '-')} {words}"


@change(3)
def replace_with_old_date(turn: Turn) -> str:
    return save_with_old_date(turn, in_place=False)


@change(2)
def overwrite_with_old_date(turn: Turn) -> str:
    return save_with_old_date(turn, in_place=True)


def relocate(turn: Turn) -> tuple[str, str]:
    """Chooses and clears a new place. Returns the old root and the new."""
    old = turn.project.root
    turn.switch("place", PLACES)
    new = turn.project.root
    shutil.rmtree(new, ignore_errors=True)
    new.parent.mkdir(exist_ok=True)
    return str(old), str(new)


@change(1.5)
def move_project(turn: Turn) -> str:
    os.rename(*relocate(turn))
    return f"to {turn.state.place}"


@change(1.5)
def copy_project(turn: Turn) -> str:
    """The original stays, for a build that has kept its paths to read by mistake."""
    with_dates = turn.random.random() < 0.5
    subprocess.run(["cp", "-a" if with_dates else "-RP", *relocate(turn)], check=True)
    return f"to {turn.state.place}, {'with' if with_dates else 'without'} dates"


@change(4)
def clone_project(turn: Turn) -> str | None:
    """The pins must come along, although .gitignore has *.ptx. The edits stay behind with the build folder."""
    project = turn.project
    if not turn.state.pins and turn.random.random() > 0.05:
        return None
    project.run(["git", "add", "--all"])
    project.run(["git", "-c", "user.name=walk", "-c", "user.email=walk@example.invalid", "commit", "--quiet",
                 "--allow-empty", "--message=walk"])
    subprocess.run(["git", "clone", "--quiet", "--template=", *relocate(turn)], check=True)
    forget_build_folder(turn)
    return f"to {turn.state.place}"


def forget_build_folder(turn: Turn) -> None:
    turn.state.edits.clear()
    turn.project.named.clear()
    turn.project.events |= {Event.NO_RULES, Event.NEW_UNITS}


def can_cut(turn: Turn, name: str) -> bool:
    project = turn.project
    # To cut the editable PTX is to edit it.
    if name.endswith(".ptx") or not (project.root / name).stat().st_size:
        return False
    if name.endswith(".sass"):  # only a build that asks for it mends it, so it must be a target
        return name in project.outputs and Event.NEW_UNITS not in project.events
    return turn.door.is_made_by_cuninja(name)


def choose_victim(turn: Turn, cut: bool) -> str | None:
    project = turn.project
    is_tuned = turn.state.edits or turn.state.pins
    # With one of its records gone an edit can be told from the others; with two, or before a build has seen it, not.
    if Event.PTX_WRITTEN in project.events or (is_tuned and Event.DAMAGE in project.events):
        return None
    in_use = {PurePath(path).parent for path in project.outputs}
    kinds: dict[str, list[str]] = {}
    for name in tree.files_under(project.root, *turn.door.folders):
        path = PurePath(name)
        if any(map(path.match, SPARED)) or (".dir/" in name and path.parent not in in_use):
            continue
        if cut and not can_cut(turn, name):
            continue
        kinds.setdefault(path.suffix or path.parent.name, []).append(name)
    if not kinds:
        return None
    project.events.add(Event.DAMAGE)
    # By kind first, or the many cached plans and keys would take most blows.
    return turn.pick(kinds[turn.pick(sorted(kinds))])


@change(11)
def delete_file(turn: Turn) -> str | None:
    name = choose_victim(turn, cut=False)
    if name:
        (turn.project.root / name).unlink()
    return name


@change(11)
def cut_file(turn: Turn) -> str | None:
    name = choose_victim(turn, cut=True)
    if not name:
        return None
    path = turn.project.root / name
    size = path.stat().st_size
    length = turn.pick([0, size - 1, int(size * turn.random.random())])
    os.truncate(path, length)
    if path.suffix == ".sass":
        turn.project.requests.add(name)
    return f"{name} to {length} of {size} bytes"


@change(0.5)
def clean(turn: Turn) -> str | None:
    if turn.project.events:
        return None
    turn.project.run(turn.door.clean)
    turn.project.events.add(Event.DAMAGE)
    return " ".join(turn.door.clean)


@change(0.3)
def delete_build_folder(turn: Turn) -> str:
    for folder in turn.door.folders:
        shutil.rmtree(turn.project.root / folder, ignore_errors=True)
    forget_build_folder(turn)
    return " ".join(turn.door.folders)


@change(0.7)
def disassemble(turn: Turn) -> str | None:
    project = turn.project
    if not isinstance(turn.door, BuildFolder) or Event.NEW_UNITS in project.events or not shutil.which("nvdisasm"):
        return None
    cubin = turn.pick(path for path in project.outputs if path.endswith(".cubin") and ".cu.dir/" in path)
    sass = cubin.removesuffix(".cubin") + ".sass"
    project.requests.add(sass)
    return sass
