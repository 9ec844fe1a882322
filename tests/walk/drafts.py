"""A watch that makes drafts, and is interrupted or killed. The walk's next build must then give clean outputs."""
import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path
from random import Random

from doors import Door
from project import TIME_LIMIT, Fault, Project


def kill_session(leader: int) -> None:
    """Stops all first, so that none sees another's end and cleans up."""
    stopped: set[int] = set()
    while True:
        found = set()
        for path in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if os.getsid(int(path.name)) == leader:
                    os.kill(int(path.name), signal.SIGSTOP)
                    found.add(int(path.name))
        if found <= stopped:
            break
        stopped |= found
    for pid in stopped:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def read_until_built(process: subprocess.Popen[str]) -> str:
    said = ""
    for line in process.stdout or []:
        said += line
        if line.startswith(("cuninja: built in", "cuninja: the build failed")):
            break
    return said


def watch(project: Project, door: Door, random: Random) -> tuple[str, str]:
    """Returns how it ended, and what it printed."""
    is_killed = random.random() < 0.7
    with project.start(["env", "CUNINJA_DRAFT=always", *door.watch]) as process:
        if is_killed and door.survives_any_kill and random.random() < 0.4:
            said, delay = "", random.random() * 0.5
        else:
            said, delay = read_until_built(process), random.random() * 0.15
        time.sleep(delay)
        if is_killed:
            kill_session(process.pid)
        else:
            process.send_signal(signal.SIGINT)
        said += process.communicate(timeout=TIME_LIMIT)[0]
    has_draft = any(project.root.rglob("*.draft"))
    if is_killed:
        return "killed with a draft" if has_draft else "killed", said
    if has_draft and not process.returncode and "cuninja: built in" in said:
        raise Fault(f"the watch ended well, but left a draft:\n{said}")
    return "ended after a draft" if "draft" in said else "ended", said
