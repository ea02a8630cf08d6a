"""Measures how often your model solves ten small tasks through kioku, for each Lisp route. Spends your tokens."""

import argparse
import dataclasses
import itertools
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from evals import report
from evals.driver import DEFAULT_KIOKU, SetupError, prepare
from evals.grading import flaw
from evals.runner import Result, Runner
from evals.settings import user_settings
from evals.task import task_names

ROUTES = ["both", "only", "off"]


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/eval", description=__doc__)
    add = parser.add_argument
    add("--model", metavar="PROVIDER/MODEL", help="default: the one that kioku would use")
    add("--task", choices=task_names(), action="append", metavar="NAME", help="one of %(choices)s (default: all)")
    add("--route", choices=ROUTES, action="append", help="a Lisp route (default: all)")
    add("--repeat", type=positive, default=1, metavar="N", help="runs of each task on each route (default: 1)")
    add("--max-steps", type=positive, default=40, metavar="N", help="model calls in one run (default: 40)")
    add("--timeout", type=positive, default=900, metavar="SECONDS", help="for one run (default: 900)")
    add("--kioku", type=Path, default=DEFAULT_KIOKU, metavar="PATH", help="the binary (default: a release build)")
    add("--json", action="store_true", help="print every run and the totals as JSON")
    add("--self-check", action="store_true", help="test each check against its reference solution; needs no model")
    return parser.parse_args()


def self_check(names: list[str]) -> int:
    flaws = {name: flaw(name) for name in names}
    for name, found in flaws.items():
        print(f"FAIL {name}: {found}" if found else f"ok   {name}")
    return 1 if any(flaws.values()) else 0


def run_all(options: argparse.Namespace) -> Iterator[Result]:
    settings = user_settings(options.model)
    runs = itertools.product(range(options.repeat), options.task or task_names(), options.route or ROUTES)
    with tempfile.TemporaryDirectory(prefix="kioku-eval-") as cache:
        runner = Runner(prepare(options.kioku), settings, Path(cache), options.max_steps, options.timeout)
        for _, name, route in runs:
            yield runner.run(name, route)


def print_results(results: list[Result], as_json: bool) -> None:
    if as_json:
        print(json.dumps({"routes": report.totals(results), "runs": [*map(dataclasses.asdict, results)]}, indent=2))
    elif results:
        print(f"model: {results[0].model}\n{report.table(report.totals(results))}")


def main() -> int:
    options = parse_options()
    if options.self_check:
        return self_check(options.task or task_names())
    results = []
    try:
        for result in run_all(options):
            print(report.progress(result), file=sys.stderr)
            results.append(result)
    except SetupError as error:
        print(f"stopped: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        # The runs so far are paid for, however this ends.
        print_results(results, options.json)
    return 0
