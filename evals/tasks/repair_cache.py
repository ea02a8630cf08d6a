"""Faults that show only over a sequence of calls."""

from importlib import import_module

from evals.task import Task, expect

HEAD = '''\
class Cache:
    """Holds at most `capacity` entries, and drops the one that was least recently read or written."""

    def __init__(self, capacity):
        self.capacity = capacity
        self.entries = {}

'''

BROKEN = """\
    def get(self, key, default=None):
        return self.entries.get(key) or default

    def put(self, key, value):
        if len(self.entries) >= self.capacity:
            del self.entries[next(iter(self.entries))]
        self.entries[key] = value
"""

FIXED = """\
    def get(self, key, default=None):
        if key in self.entries:
            self.put(key, self.entries[key])
        return self.entries.get(key, default)

    def put(self, key, value):
        self.entries.pop(key, None)
        self.entries[key] = value
        if len(self.entries) > self.capacity:
            del self.entries[next(iter(self.entries))]
"""


def check() -> None:
    def after(writes: str, then_read: str = "") -> list[object]:
        cache = import_module("cache").Cache(2)
        for value, key in enumerate(writes):
            cache.put(key, value)
        if then_read:
            cache.get(then_read)
            cache.put("c", 9)
        return [cache.get(key, "gone") for key in "abc"]

    expect.assertEqual(after("ab"), [0, 1, "gone"])
    expect.assertEqual(after("abb"), [0, 2, "gone"])
    expect.assertEqual(after("abac"), [2, "gone", 3])
    expect.assertEqual(after("ab", then_read="a"), [0, "gone", 9])


TASK = Task(
    prompt="Users of cache.py say that busy entries get evicted, that overwriting one entry can lose another, "
    "and that a cached 0 comes back as missing. Fix it.",
    files={"cache.py": HEAD + BROKEN},
    solution={"cache.py": HEAD + FIXED},
    check=check,
)
