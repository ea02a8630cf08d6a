"""A rename in 25 modules, among names and strings that only look the same."""

from importlib import import_module

from evals.task import Task, expect

USERS = """\
def {name}(number):
    return f"user {{number}}"


def get_user_count():
    return 7
"""

VIEWS = [
    "from app.users import {name}\n\n\ndef show():\n    return {name}({n})\n",
    "from app import users\n\n\ndef show():\n    return users.{name}({n} + users.get_user_count() - 7)\n",
    "from app.users import {name} as find\n\n\ndef show():\n    return find({n})\n",
    "import app.users\n\n\ndef show():\n    return next(map(app.users.{name}, [{n}]))\n",
]
COUNT = 24


def project(name: str) -> dict[str, str]:
    files = {"app/__init__.py": "", "app/users.py": USERS.format(name=name)}
    for n in range(COUNT):
        files[f"app/view_{n:02}.py"] = VIEWS[n % len(VIEWS)].format(name=name, n=n) + '\n\nMETRIC = "get_user"\n'
    return files


def check() -> None:
    users = import_module("app.users")
    expect.assertFalse(hasattr(users, "get_user"))
    expect.assertEqual((users.load_account(3), users.get_user_count()), ("user 3", 7))
    for n in range(COUNT):
        view = import_module(f"app.view_{n:02}")
        expect.assertEqual((view.show(), view.METRIC), (f"user {n}", "get_user"))


TASK = Task(
    prompt="Rename the function get_user to load_account everywhere, and leave no alias behind. "
    "Metric names feed our dashboards and must not change.",
    files=project("get_user"),
    solution=project("load_account"),
    check=check,
)
