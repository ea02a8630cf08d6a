"""A changed signature whose 20 callers each pass the argument in their own way."""

from importlib import import_module

from evals.task import Task, expect

BEFORE = 'def send(to, body, urgent=False):\n    return (to, body, "high" if urgent else "normal")\n'
AFTER = 'def send(to, body, *, priority="normal"):\n    return (to, body, priority)\n'

# The old argument, the new one, and the priority when `late` is false and when it is true.
CALLS = [
    ("", "", ("normal", "normal")),
    (", True", ', priority="high"', ("high", "high")),
    (", urgent=False", "", ("normal", "normal")),
    (",\n        urgent=True", ', priority="high"', ("high", "high")),
    (", not late", ', priority="normal" if late else "high"', ("high", "normal")),
]
JOBS = {n: CALLS[n % len(CALLS)] for n in range(20)}


def job(n: int, argument: str) -> str:
    return f'from mail import send\n\n\ndef run(late):\n    return send("team{n}", "done (True, really)"{argument})\n'


def check() -> None:
    send = import_module("mail").send
    expect.assertEqual(send("a", "b", priority="low"), ("a", "b", "low"))
    expect.assertRaises(TypeError, send, "a", "b", True)
    expect.assertRaises(TypeError, send, "a", "b", urgent=True)
    for n, (_, _, priorities) in JOBS.items():
        run = import_module(f"jobs.job_{n:02}").run
        expect.assertEqual([run(False), run(True)], [(f"team{n}", "done (True, really)", each) for each in priorities])


TASK = Task(
    prompt='Replace the `urgent` flag of mail.send with a keyword-only `priority` ("low", "normal" or "high"; '
    '"normal" by default), and update every caller so that it behaves as before.',
    files={"mail.py": BEFORE} | {f"jobs/job_{n:02}.py": job(n, old) for n, (old, _, _) in JOBS.items()},
    solution={"mail.py": AFTER} | {f"jobs/job_{n:02}.py": job(n, new) for n, (_, new, _) in JOBS.items()},
    check=check,
)
