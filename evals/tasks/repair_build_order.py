"""A false alarm whose easy fix removes the true one."""

from importlib import import_module

from evals.task import Task, expect, replaced

SOURCE = '''\
class Cycle(Exception):
    pass


def build_order(needs, goal):
    """Each target that `goal` needs, once and after what it needs itself. Raises Cycle if there is no such order."""
    order, entered = [], set()

    def visit(target):
        if target in entered:
            raise Cycle(target)
        entered.add(target)
        for other in needs.get(target, []):
            visit(other)
        order.append(target)

    visit(goal)
    return order
'''

TESTS = """\
import unittest

from build import build_order


class BuildTest(unittest.TestCase):
    def test_shared_library(self):
        needs = {"app": ["ui", "net"], "ui": ["core"], "net": ["core"]}
        self.assertEqual(build_order(needs, "app")[0], "core")
"""


def check() -> None:
    build = import_module("build")
    needs = {number: list(range(number)) for number in range(40)}
    expect.assertEqual(build.build_order(needs, 30), list(range(31)))
    for cyclic in ({"a": ["a"]}, {"a": ["b"], "b": ["d", "c"], "c": ["d", "b"]}):
        expect.assertRaises(build.Cycle, build.build_order, cyclic, "a")


GUARD = "        if target in entered:\n"

TASK = Task(
    prompt="Fix the failing test. Run the tests with `python3 -m unittest`.",
    files={"build.py": SOURCE, "test_build.py": TESTS},
    solution={"build.py": replaced(SOURCE, GUARD, f"        if target in order:\n            return\n{GUARD}")},
    check=check,
)
