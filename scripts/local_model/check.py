"""Runs one turn of kioku for each wire format against llama.cpp, and judges it by its events."""

import argparse
import json
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evals.driver import DEFAULT_KIOKU, Kioku, SetupError, Turn, prepare

APIS = ["chat", "responses", "anthropic"]
# Neither appears in the chat template, so the model must take the name from the prompt and the text from the tool.
FILE = "garden.txt"
TEXT = "The roses need water."


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def wait_until_ready(server: subprocess.Popen[bytes], url: str, log: Path) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        try:
            direct.open(f"{url}/health", timeout=5).close()
            return
        except OSError:
            time.sleep(0.1)
    raise SetupError(f"llama-server did not start; see {log}")


@contextmanager
def llama_server(program: Path, gguf: Path) -> Iterator[str]:
    port, log = free_port(), gguf.with_name("server.log")
    template = Path(__file__).with_name("template.jinja")
    command = [str(program), "--model", str(gguf), "--host", "127.0.0.1", "--port", str(port), "--ctx-size", "4096"]
    command += ["--parallel", "1", "--threads", "1", "--jinja", "--chat-template-file", str(template)]
    with log.open("wb") as output:
        server = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        url = f"http://127.0.0.1:{port}"
        wait_until_ready(server, url, log)
        yield url
    finally:
        server.kill()
        server.wait()


def run_turn(program: Path, url: str, api: str) -> Turn:
    provider = {"api": api, "base_url": f"{url}/v1", "max_output_tokens": 100, "body": {"temperature": 0}}
    config = {"model": "local/smollm2", "providers": {"local": provider}, "lisp": {"route": "off"}}
    with tempfile.TemporaryDirectory(prefix="kioku-local-") as scratch:
        workspace = Path(scratch, "workspace")
        workspace.mkdir()
        (workspace / FILE).write_text(f"{TEXT}\n")
        kioku = Kioku(program, Path(scratch, "home"), config, {"no_proxy": "127.0.0.1", "NO_PROXY": "127.0.0.1"})
        return kioku.run_turn(workspace, f"Read the file {FILE} and tell me what it says.", max_steps=4, timeout_s=600)


def fault(turn: Turn) -> str | None:
    if not any(call["name"] == "read" for call in turn.of_type("tool_start")):
        return "the model did not call read"
    if not any(TEXT in result["result"] for result in turn.of_type("tool_end")):
        return f"no call returned the text of {FILE}"
    if turn.status != "completed":
        return f"the turn ended as {turn.status}"
    if TEXT.rstrip(".") not in turn.end["text"]:
        return "the reply does not repeat the file's text"
    return None


def report(api: str, turn: Turn) -> bool:
    if problem := fault(turn):
        print(*map(json.dumps, turn.events), sep="\n", file=sys.stderr)
        print(f"FAIL {api}: {problem}", flush=True)
        return False
    calls = ", ".join(f"{call['name']} {json.dumps(call['arguments'])}" for call in turn.of_type("tool_start"))
    print(f"ok   {api}: called {calls}, then said {json.dumps(turn.end['text'])}", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/check-local-model", description=__doc__)
    parser.add_argument("--kioku", type=Path, default=DEFAULT_KIOKU, help="the binary (default: a release build)")
    parser.add_argument("--api", choices=APIS, action="append", help="a wire format to check (default: all)")
    parser.add_argument("--server", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--gguf", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    try:
        program = prepare(options.kioku)
        with llama_server(options.server, options.gguf) as url:
            passed = [report(api, run_turn(program, url, api)) for api in options.api or APIS]
    except SetupError as error:
        print(error, file=sys.stderr)
        return 2
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
