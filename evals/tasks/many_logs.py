"""A question about 40 log files that are too long to read."""

import json
from collections import Counter
from collections.abc import Iterator

from evals.task import Task, expect, read_text

ROUTES = ["/cart", "/health", "/login", "/orders", "/search"]
STATUSES = [200, 200, 500, 200, 404, 200, 503, 301, 200, 200, 502]
HOSTS = range(40)


def requests(host: int) -> Iterator[tuple[int, str, int]]:
    """The ID, route and status of each. Neighbouring hosts log some of the same requests."""
    for number in range(host * 100, host * 100 + 120):
        mixed = number * number // 7
        yield number, ROUTES[mixed % len(ROUTES)], STATUSES[mixed % len(STATUSES)]


def log(host: int) -> str:
    lines = (f"id={n} GET {route}?page={n % 9} status={status} ms={n % 600}\n" for n, route, status in requests(host))
    return "".join(lines)


LOGS = {f"logs/web-{host:02}.log": log(host) for host in HOSTS}
ERRORS = Counter(route for _, route, status in {each for host in HOSTS for each in requests(host)} if status >= 500)


def check() -> None:
    expect.assertEqual(json.loads(read_text("errors.json")), dict(ERRORS))
    for path, text in LOGS.items():
        expect.assertEqual(read_text(path), text, path)


TASK = Task(
    prompt="From the files under logs/, write errors.json: an object from each route (the path without its query) "
    "to its number of requests with a 5xx status. A request whose id is logged more than once counts once.",
    files=LOGS,
    solution={"errors.json": json.dumps(ERRORS)},
    check=check,
)
