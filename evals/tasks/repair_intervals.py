"""A bug report with no test, whose cause lies in another module than its symptom."""

from importlib import import_module

from evals.task import Task, expect, replaced

SPANS = '''\
def merge(spans):
    """The same time as `spans`, as a new sorted list of (start, end) pairs that neither touch nor overlap."""
    merged = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], end)
        else:
            merged.append((start, end))
    return merged
'''

ROOMS = '''\
from spans import merge


def free_slots(bookings, opens=9, closes=17):
    """The (start, end) hours within opening time for which the room is not booked."""
    free, hour = [], opens
    for start, end in merge(bookings):
        if hour < min(start, closes):
            free.append((hour, min(start, closes)))
        hour = max(hour, end)
    return free + [(hour, closes)] if hour < closes else free
'''


def check() -> None:
    merge, free_slots = import_module("spans").merge, import_module("rooms").free_slots
    expect.assertEqual(free_slots([(9, 15), (10, 11)]), [(15, 17)])
    expect.assertEqual(free_slots([(16, 19), (7, 10), (12, 13)]), [(10, 12), (13, 16)])
    expect.assertEqual(merge([(20, 21), (1, 9), (2, 3), (4, 5), (9, 12)]), [(1, 12), (20, 21)])
    expect.assertEqual(merge([]), [])


TASK = Task(
    prompt="A room booked from 9 to 15 and again from 10 to 11 is shown as free from 11. Find the cause and fix it.",
    files={"spans.py": SPANS, "rooms.py": ROOMS},
    solution={"spans.py": replaced(SPANS, "(merged[-1][0], end)", "(merged[-1][0], max(end, merged[-1][1]))")},
    check=check,
)
