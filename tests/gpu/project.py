"""A project in a temporary folder, with cuninja's commands and edits of its kernels."""
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PASSING = ("identical", "within tolerance", "noise")


def expect(holds, *what):
    if not holds:
        raise AssertionError(" ".join(map(str, what)))


class Project:
    def __init__(self, source=None, example=None, **members):
        self.folder = Path(tempfile.mkdtemp(prefix="cuninja-gpu-"))
        self.source = source
        if example:
            shutil.copytree(ROOT / "examples" / example, self.folder, dirs_exist_ok=True)
            return
        for name in (source, "common.cuh"):
            shutil.copy(HERE / name, self.folder)
        target = {"type": "executable", "sources": [source], "archs": ["native"], "std": "c++17", **members}
        (self.folder / "cuninja.json").write_text(json.dumps({"targets": {"app": target}}))
        self.cuninja("build")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        shutil.rmtree(self.folder)

    def run(self, *command, status=0, **variables):
        done = subprocess.run(command, cwd=self.folder, env={**os.environ, **variables}, text=True, capture_output=True, timeout=300)
        if os.environ.get("CUNINJA_VERBOSE"):
            print("$", *command, "\n" + done.stderr[-1500:] + ("" if "--json" in command else done.stdout[-6000:]), flush=True)
        expect(status is None or done.returncode == status, *command, "gives", done.returncode, done.stderr[-3000:], done.stdout[-3000:])
        return done

    def cuninja(self, *arguments, **options):
        return self.run("cuninja", *arguments, **options)

    def ptx(self):
        return self.folder / self.cuninja("ptx", "path", self.source).stdout.strip()

    def edit(self, changes):
        """`changes` has a function from text to text for each kernel's name."""
        path = self.ptx()
        text = path.read_text()
        for kernel, change in changes.items():
            found = re.search(r"\.entry \w*?%s\w*\(.*?^}$(?=\s*(\Z|//\s\.globl|\.))" % kernel, text, re.S | re.M)
            edited = change(found[0])
            expect(edited != found[0], "the edit does not change", kernel)
            text = text[: found.start()] + edited + text[found.end() :]
        path.write_text(text)

    def verdicts(self, command, *arguments, **options):
        """The results of each kernel, and the finished process."""
        done = self.cuninja(command, "--json", *arguments, status=None, **options)
        expect(done.stdout, command, "gives no verdict:", done.stderr[-3000:])
        report = json.loads(done.stdout)
        expect((done.returncode == 0) == (report["result"] in PASSING and not report.get("status")), "status", done.returncode, report)
        by_kernel = {}
        for result in report["kernels"]:
            by_kernel.setdefault(result["kernel"].split("(")[0], []).append(result)
        return by_kernel, done
