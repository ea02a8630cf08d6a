"""What a task is, and what its check is written with."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from unittest import TestCase

from evals import tasks

expect = TestCase()


@dataclass(frozen=True)
class Task:
    prompt: str
    files: dict[str, str]
    """The project as the model finds it, by path."""
    solution: dict[str, str]
    """The files that a reference solution writes."""
    check: Callable[[], None]
    """Raises unless the job is done. Runs in its own process, in the project, whose modules it can import."""


def task_names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(tasks.__path__))


def load_task(name: str) -> Task:
    task: Task = importlib.import_module(f"evals.tasks.{name}").TASK
    return task


def write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def read_text(path: str) -> str:
    return Path(path).read_text(encoding="utf-8")


def replaced(text: str, old: str, new: str) -> str:
    expect.assertEqual(text.count(old), 1, old)
    return text.replace(old, new)
