"""Totals for each Lisp route."""

from evals.driver import Json
from evals.runner import Result

SUMMED = ("steps", "tool_calls", "lisp_calls", "input", "cached", "output")


def totals(results: list[Result]) -> list[Json]:
    routes = dict.fromkeys(result.route for result in results)
    return [total(route, [result for result in results if result.route == route]) for route in routes]


def total(route: str, results: list[Result]) -> Json:
    row: Json = {
        "route": route,
        "runs": len(results),
        "passed": sum(result.passed for result in results),
        "unfinished": sum(result.status != "completed" for result in results),
    }
    for field in SUMMED:
        values = [getattr(result, field) for result in results]
        row[field] = None if None in values else sum(values)
    return row


def table(rows: list[Json]) -> str:
    cells = [list(rows[0]), *([("unknown" if value is None else str(value)) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.rjust, line, widths)) for line in cells)


def progress(result: Result) -> str:
    ending = "" if result.status == "completed" else f" ({result.turn_error or result.status})"
    verdict = "pass" if result.passed else "FAIL"
    return f"{verdict}  {result.route:4}  {result.task}: {result.steps} steps, {result.seconds} s{ending}"
