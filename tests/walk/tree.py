"""Puts files on disk, in the ways that editors and other tools do."""
import os
import time
from dataclasses import dataclass
from pathlib import Path

HOUR = 3600


@dataclass(frozen=True)
class Link:
    target: str


Files = dict[str, str | bytes | Link]


def set_date(path: Path, seconds_from_now: float) -> None:
    date = time.time() + seconds_from_now
    os.utime(path, (date, date), follow_symlinks=False)


def write(path: Path, content: str | bytes | Link, in_place: bool = True) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, Link):
        path.unlink(missing_ok=True)
        path.symlink_to(content.target)
        return
    written = path if in_place else path.with_name(path.name + "~")
    written.write_bytes(content.encode() if isinstance(content, str) else content)
    if not in_place:
        written.replace(path)


def update(root: Path, old: Files, new: Files, in_place: bool = True) -> list[Path]:
    """Touches only the files that differ, and returns those that it wrote."""
    for name in old.keys() - new.keys():
        (root / name).unlink()
    changed = [name for name in new if old.get(name) != new[name]]
    for name in changed:
        write(Path(os.path.normpath(root / name)), new[name], in_place)
    return [root / name for name in changed]


def files_under(root: Path, *folders: str) -> list[str]:
    return sorted(
        os.path.relpath(os.path.join(parent, name), root)
        for folder in folders
        for parent, _, names in os.walk(root / folder)
        for name in names
    )
