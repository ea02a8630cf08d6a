"""Runs one turn of the real kioku in a home of its own."""

import json
import os
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

Json: TypeAlias = dict[str, Any]
ROOT = Path(__file__).resolve().parent.parent
DEFAULT_KIOKU = ROOT / "scripts/run"


class SetupError(Exception):
    """Something that would spoil every run, so that going on would measure nothing."""


@dataclass(frozen=True)
class Turn:
    events: list[Json]

    def of_type(self, kind: str) -> list[Json]:
        return [event for event in self.events if event.get("type") == kind]

    @property
    def end(self) -> Json:
        """Empty if the turn ran out of time."""
        return next(reversed(self.of_type("turn_end")), {})

    @property
    def status(self) -> str:
        return str(self.end.get("status", "timeout"))

    def tokens(self, kind: str) -> int | None:
        """`None` if a step did not report this count."""
        counts = [step["usage"].get(kind) for step in self.of_type("step_end")]
        return None if None in counts else sum(counts)


@dataclass(frozen=True)
class Kioku:
    program: Path
    home: Path
    config: Json
    variables: Mapping[str, str]

    def run_turn(self, workspace: Path, prompt: str, max_steps: int, timeout_s: float) -> Turn:
        """Stops the home's server afterwards, and with it anything that the turn left running."""
        self.home.mkdir(mode=0o700)
        lines = [f"{key} = {to_toml(value)}\n" for key, value in self.config.items()]
        (self.home / "config.toml").write_text("".join(lines), encoding="utf-8")
        arguments = ["exec", "-C", str(workspace), "--json", "--max-steps", str(max_steps), prompt]
        try:
            done = self.run(arguments, timeout_s)
        except subprocess.TimeoutExpired as expired:
            return Turn(parse_events(expired.stdout or b""))
        finally:
            self.run(["server", "stop"], timeout_s=60)
        turn = Turn(parse_events(done.stdout))
        if not turn.end or done.returncode == 2:
            raise SetupError(explain(turn, done))
        return turn

    def run(self, arguments: list[str], timeout_s: float) -> subprocess.CompletedProcess[bytes]:
        variables = {**os.environ, **self.variables, "KIOKU_HOME": str(self.home)}
        command = [str(self.program), *arguments]
        return subprocess.run(command, env=variables, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout_s)


def prepare(program: Path) -> Path:
    """Runs it once in plain sight, so that a first build shows its progress and counts against no time limit."""
    found = shutil.which(program) or shutil.which(program.absolute())
    if not found or subprocess.run([found, "--version"], stdout=subprocess.DEVNULL).returncode != 0:
        raise SetupError(f"could not run {program}")
    return Path(found).absolute()


def describe(error: Json) -> str:
    return "\n".join(error[part] for part in ("message", "hint") if error.get(part))


def explain(turn: Turn, done: subprocess.CompletedProcess[bytes]) -> str:
    if turn.events and (error := turn.events[-1].get("error")):
        return describe(error)
    return f"kioku exited with status {done.returncode}\n{done.stderr.decode(errors='replace')}"


def parse_events(output: bytes) -> list[Json]:
    """What follows the last newline is an event that a timeout cut short."""
    return [json.loads(line) for line in output.split(b"\n")[:-1]]


def to_toml(value: object) -> str:
    """JSON's strings, numbers and booleans are also TOML's."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{to_toml(key)} = {to_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(to_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)
