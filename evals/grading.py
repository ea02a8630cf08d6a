"""Runs a task's check on a project. The check imports the model's code, so it gets no keys and is confined."""

import functools
import hashlib
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from evals.driver import ROOT, SetupError
from evals.task import load_task, write_files

TIMEOUT_S = 120
BUBBLEWRAP = "--ro-bind / / --dev /dev --tmpfs /proc --tmpfs /run --unshare-all --die-with-parent --new-session"
# The word printed last tells a finished check from a project that calls exit(0) when it is imported.
CHECKER = """\
import os, sys
sys.path.insert(0, sys.argv[1])
from evals.task import load_task
task, word = load_task(sys.argv[2]), input()
sys.path[0] = os.getcwd()
task.check()
print(word)
"""


@functools.cache
def confinement() -> list[str]:
    if (program := shutil.which("bwrap")) is not None:
        command = [program, *BUBBLEWRAP.split()]
        if subprocess.run([*command, "true"], capture_output=True).returncode == 0:
            return command
    print("bubblewrap does not work here, so the checks run the projects' code unconfined", file=sys.stderr)
    return []


def fingerprint() -> bytes:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(ROOT.glob("evals/**/*.py")))).digest()


AT_START = fingerprint()


def failure(name: str, project: Path) -> str | None:
    """Why the project fails the task's check, or `None` if it passes."""
    # A checkout under /tmp is within reach of the model's commands.
    if fingerprint() != AT_START:
        raise SetupError("a file under evals/ changed during the run, so its checks cannot be trusted")
    word = secrets.token_hex()
    # Python takes a .pyc for fresh when its source changed within the second and kept its size.
    for cache in list(project.rglob("__pycache__")):
        shutil.rmtree(cache, ignore_errors=True)
    command = [*confinement(), sys.executable, "-I", "-B", "-c", CHECKER, str(ROOT), name]
    try:
        done = subprocess.run(command, cwd=project, env={}, input=word.encode(), capture_output=True, timeout=TIMEOUT_S)
    except subprocess.TimeoutExpired:
        return f"the check took more than {TIMEOUT_S} s"
    if done.stdout.rstrip().endswith(word.encode()):
        return None
    return done.stderr.decode(errors="replace").strip()[-2000:] or "the check was ended early"


def flaw(name: str) -> str | None:
    """Why the task cannot tell a solved project from an unsolved one, or `None` if it can."""
    task = load_task(name)
    with tempfile.TemporaryDirectory(prefix="kioku-eval-") as scratch:
        project = Path(scratch)
        write_files(project, task.files)
        if failure(name, project) is None:
            return "the check passes before any work is done"
        write_files(project, task.solution)
        reason = failure(name, project)
    return reason and f"the reference solution fails the check:\n{reason}"
