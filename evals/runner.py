"""Gives one task to the model and grades what it leaves."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from evals.driver import Json, Kioku, SetupError, describe
from evals.grading import failure
from evals.settings import with_route
from evals.task import load_task, write_files

# Every later task would fail the same way, and through no fault of the model's.
FATAL_CODES = {"PROVIDER_AUTH", "QUOTA_EXHAUSTED", "SANDBOX_UNAVAILABLE", "LISP_UNAVAILABLE"}


@dataclass(frozen=True)
class Result:
    task: str
    route: str
    model: str | None
    passed: bool
    status: str
    steps: int
    tool_calls: int
    lisp_calls: int
    input: int | None
    cached: int | None
    output: int | None
    seconds: float
    turn_error: str | None
    check_error: str | None


@dataclass(frozen=True)
class Runner:
    program: Path
    settings: Json
    cache: Path
    """Shared by the runs, so that the Lisp image is built once."""
    max_steps: int
    timeout_s: float

    def run(self, name: str, route: str) -> Result:
        task = load_task(name)
        with tempfile.TemporaryDirectory(prefix="kioku-eval-") as scratch:
            project = Path(scratch, "project")
            write_files(project, task.files | {".gitignore": "__pycache__/\n"})
            commit_all(project)
            variables = {"KIOKU_CACHE_DIR": os.environ.get("KIOKU_CACHE_DIR") or str(self.cache)}
            kioku = Kioku(self.program, Path(scratch, "home"), with_route(self.settings, route), variables)
            started = time.monotonic()
            turn = kioku.run_turn(project, task.prompt, self.max_steps, self.timeout_s)
            seconds = time.monotonic() - started
            error = turn.end.get("error", {})
            if error.get("code") in FATAL_CODES or (error and not turn.of_type("step_end")):
                raise SetupError(describe(error))
            check_error = failure(name, project)
        calls = [call["name"] for call in turn.of_type("tool_start")]
        return Result(
            task=name,
            route=route,
            model=next((start["model"] for start in turn.of_type("turn_start")), None),
            passed=check_error is None,
            status=turn.status,
            steps=len(turn.of_type("step_end")),
            tool_calls=len(calls),
            lisp_calls=calls.count("lisp_eval"),
            input=turn.tokens("input"),
            cached=turn.tokens("cached"),
            output=turn.tokens("output"),
            seconds=round(seconds, 1),
            turn_error=error.get("message"),
            check_error=check_error,
        )


def commit_all(project: Path) -> None:
    """With none of the user's git settings, which might sign the commit or run hooks."""
    variables = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    git = ["git", "-c", "user.name=eval", "-c", "user.email=eval@example.invalid", "-c", "init.defaultBranch=main"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run([*git, *arguments], cwd=project, env=variables, check=True, stdout=subprocess.DEVNULL)
