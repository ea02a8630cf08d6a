"""A migration of 30 JSON files that needs arithmetic, at two depths."""

import json

from evals.task import Task, expect, read_text

DURATIONS = [("30s", 30_000), ("2m", 120_000), ("250ms", 250), ("1.5s", 1500), ("1m30s", 90_000), ("1h", 3_600_000)]


def service(n: int, migrated: bool) -> dict[str, object]:
    def timeout(index: int) -> dict[str, object]:
        text, milliseconds = DURATIONS[index % len(DURATIONS)]
        return {"timeout_ms": milliseconds} if migrated else {"timeout": text}

    settings: dict[str, object] = {"name": f"service-{n}", "port": 8000 + n, "interval": "10s"}
    if n % 7:
        settings |= timeout(n)
    if n % 4 == 0:
        settings["upstreams"] = [{"host": "db", **timeout(n + 1)}, {"host": "queue"}]
    return settings


def project(migrated: bool) -> dict[str, str]:
    return {f"services/{n:02}.json": json.dumps(service(n, migrated), indent=2) + "\n" for n in range(30)}


def check() -> None:
    for path, text in project(migrated=True).items():
        # Floats stay text, so that 1500.0 does not pass for an integer.
        expect.assertEqual(json.loads(read_text(path), parse_float=str), json.loads(text), path)


TASK = Task(
    prompt='In the files under services/, replace every "timeout" key, at any depth, with "timeout_ms": '
    "the same duration as an integer of milliseconds. Change nothing else.",
    files=project(migrated=False),
    solution=project(migrated=True),
    check=check,
)
