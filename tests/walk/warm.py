"""The warm compilers of a walk: its own builds use them, the clean builds do not, and now and then some are killed."""
import contextlib
import os
import shutil
import signal
import tempfile
import threading
from collections import Counter
from pathlib import Path
from random import Random
from typing import Iterator


class WarmCompilers:
    def __init__(self) -> None:
        # A socket's path must be short, so not below $TMPDIR.
        self.sockets = tempfile.mkdtemp(prefix="walk.", dir="/tmp")
        self.counts: Counter[str] = Counter()
        os.environ.update(CUNINJA_WARM="1", CUNINJA_WARM_OWNER=str(os.getpid()), XDG_RUNTIME_DIR=self.sockets)

    def servers(self) -> list[int]:
        """Each leads a session. A compiler that is not yet held, and a fork, do not."""
        mark = f"CUNINJA_HOLD_SOCKET={self.sockets}/".encode()
        found = []
        for path in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if os.getsid(int(path.name)) == int(path.name) and mark in (path / "environ").read_bytes():
                    found.append(int(path.name))
        return found

    @staticmethod
    def send(pids: list[int], number: int) -> None:
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    def kill_some(self, random: Random) -> None:
        victims = [pid for pid in self.servers() if random.random() < 0.5]
        self.counts["warm compilers killed"] += len(victims)
        self.send(victims, signal.SIGKILL)

    @contextlib.contextmanager
    def building(self, root: Path, random: Random) -> Iterator[None]:
        killer = threading.Timer(random.random() * 0.4, self.kill_some, [random])
        if random.random() < 0.25:
            killer.start()
        try:
            yield
        finally:
            if killer.ident:
                killer.join()
            for log in [root / ".cuninja/warm.log", root / "build/.cuninja/warm.log"]:
                if log.exists():
                    self.counts["warm runs"] += log.read_text(errors="replace").count(": warm\n")
                    log.unlink()

    @contextlib.contextmanager
    def set_aside(self) -> Iterator[None]:
        """For a clean build. The project is away meanwhile, and a server that noticed would end."""
        servers = self.servers()
        self.send(servers, signal.SIGSTOP)
        os.environ["CUNINJA_WARM"] = "0"
        try:
            yield
        finally:
            os.environ["CUNINJA_WARM"] = "1"
            self.send(servers, signal.SIGCONT)

    def close(self) -> None:
        self.send(self.servers(), signal.SIGKILL)
        shutil.rmtree(self.sockets)
