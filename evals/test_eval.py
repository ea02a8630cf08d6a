"""scripts/eval against the real kioku named by KIOKU_BIN. Only the model is scripted."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import unittest
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from evals.driver import ROOT, Json
from evals.grading import failure
from evals.task import load_task, task_names, write_files

USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 40}}


def lisp_string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def solving_calls(request: Json) -> list[tuple[str, Json]]:
    """Writes the reference solution of the task that was asked, through Lisp where there is no shell."""
    asked = json.dumps(request["messages"])
    task = next(task for task in map(load_task, task_names()) if json.dumps(task.prompt)[1:-1] in asked)
    files = task.solution.items()
    if any(tool["function"]["name"] == "exec" for tool in request["tools"]):
        return [("write", {"path": path, "content": text}) for path, text in files]
    forms = (f"(kioku.tools:write :path {lisp_string(path)} :content {lisp_string(text)})" for path, text in files)
    return [("lisp_eval", {"code": "\n".join(forms)})]


class Model(BaseHTTPRequestHandler):
    """The model `solver` does the work and then says so. Any other only says so."""

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.headers["Authorization"] != "Bearer right":
            return self.send_error(401)
        delta: Json = {"content": "Done."}
        if request["model"] == "solver" and all(message["role"] != "tool" for message in request["messages"]):
            functions = [{"name": name, "arguments": json.dumps(args)} for name, args in solving_calls(request)]
            delta = {"tool_calls": [{"index": i, "id": f"c{i}", "function": each} for i, each in enumerate(functions)]}
        chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": "stop"}], "usage": USAGE}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def evaluate(*arguments: str, key: str = "right") -> subprocess.CompletedProcess[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server, tempfile.TemporaryDirectory() as home:
        threading.Thread(target=server.serve_forever).start()
        try:
            provider = f'base_url = "http://127.0.0.1:{server.server_port}/v1"\napi_key_env = "MOCK_KEY"\n'
            write_files(Path(home), {"config.toml": f'model = "mock/solver"\n[providers.mock]\n{provider}'})
            variables = os.environ | {"KIOKU_HOME": home, "MOCK_KEY": key, "NO_PROXY": "127.0.0.1"}
            command = [sys.executable, str(ROOT / "scripts/eval"), "--kioku", os.environ["KIOKU_BIN"], *arguments]
            return subprocess.run(command, env=variables, capture_output=True, text=True)
        finally:
            server.shutdown()


class EvalTest(unittest.TestCase):
    def test_a_solved_task_passes_on_each_route_with_its_steps_and_tokens(self) -> None:
        done = evaluate("--task", "repair_cache", "--json")
        self.assertEqual(done.returncode, 0, done.stderr)
        fields = ("route", "passed", "steps", "lisp_calls", "input", "cached", "output")
        self.assertEqual(
            [tuple(row[field] for field in fields) for row in json.loads(done.stdout)["routes"]],
            [("both", 1, 2, 0, 200, 80, 20), ("only", 1, 2, 1, 200, 80, 20), ("off", 1, 2, 0, 200, 80, 20)],
        )

    def test_claiming_success_does_not_pass(self) -> None:
        done = evaluate("--task", "repair_cache", "--route", "off", "--model", "mock/idler")
        self.assertRegex(done.stdout, r"route +runs +passed .*\n +off +1 +0 ", done.stderr)

    def test_a_refused_key_stops_the_run_and_scores_nothing(self) -> None:
        done = evaluate(key="wrong")
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        self.assertIn("401", done.stderr)

    def test_a_project_that_exits_on_import_does_not_pass(self) -> None:
        with tempfile.TemporaryDirectory() as project:
            write_files(Path(project), {"cache.py": "import os\nos._exit(0)\n"})
            self.assertEqual(failure("repair_cache", Path(project)), "the check was ended early")
