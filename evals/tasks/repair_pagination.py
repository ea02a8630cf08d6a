"""Two off-by-one faults in one file, of which the visible test shows one."""

from importlib import import_module

from evals.task import Task, expect, replaced

SOURCE = '''\
def page_count(total, size):
    """How many pages hold `total` items. An empty list still has one page."""
    return total // size + 1


def page(items, number, size):
    """Page `number`, counted from 1. Raises ValueError if there is no such page."""
    if number < 0 or number > page_count(len(items), size):
        raise ValueError(f"no page {number}")
    start = (number - 1) * size
    return items[start : start + size]
'''

TESTS = """\
import unittest

from paging import page_count


class PagingTest(unittest.TestCase):
    def test_full_last_page(self):
        self.assertEqual(page_count(20, 10), 2)
"""


def check() -> None:
    paging = import_module("paging")
    expect.assertEqual([paging.page_count(total, 5) for total in (0, 1, 5, 6, 10, 11)], [1, 1, 1, 2, 2, 3])
    expect.assertEqual(paging.page([1, 2, 3], 2, 2), [3])
    expect.assertEqual(paging.page([], 1, 2), [])
    for number in (-1, 0, 3):
        expect.assertRaises(ValueError, paging.page, [1, 2, 3, 4], number, 2)


FIXED = replaced(replaced(SOURCE, "total // size + 1", "max(1, -(-total // size))"), "number < 0", "number < 1")

TASK = Task(
    prompt="`python3 -m unittest` fails. Make paging.py do everything that its docstrings say.",
    files={"paging.py": SOURCE, "test_paging.py": TESTS},
    solution={"paging.py": FIXED},
    check=check,
)
