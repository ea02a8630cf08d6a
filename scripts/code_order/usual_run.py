"""What most runs of kioku do, the most common first, against a scripted model."""

import fcntl
import json
import os
import pty
import struct
import subprocess
import termios
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

LAST_WORD = "Finished"

# The tool calls that follow each prompt.
CALLS: dict[str, list[tuple[str, dict[str, str]]]] = {
    "only-reply": [],
    # Enough of them to fill the store's log once.
    "run-commands": [("exec", {"command": command}) for command in ["true"] * 100 + ["echo some output"]],
    "change-files": [
        ("search", {"pattern": "answer"}),
        ("read", {"path": "src/answer.py"}),
        ("edit", {"path": "src/answer.py", "old_text": "41", "new_text": "42"}),
        ("write", {"path": "notes.md", "content": "text\n"}),
        ("exec", {"command": "echo more >> notes.md; exit 1"}),
        ("lisp_eval", {"code": '(kioku.tools:read :path "notes.md")'}),
    ],
}


class Model(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        calls = next(calls for prompt, calls in CALLS.items() if prompt in body)
        step = sum(message["role"] == "tool" for message in json.loads(body)["messages"])
        delta: dict[str, object] = {"role": "assistant", "content": f"**{LAST_WORD}**, with `code`.\n\n- and a list"}
        if step < len(calls):
            function = {"name": calls[step][0], "arguments": json.dumps(calls[step][1])}
            delta = {"tool_calls": [{"index": 0, "id": f"call_{step + 1}", "type": "function", "function": function}]}
        choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if step < len(calls) else "stop"}
        chunk = {"id": "reply", "choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}
        stream = f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"
        head = "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked"
        self.wfile.write(f"{head}\r\n\r\n{len(stream):x}\r\n{stream}\r\n0\r\n\r\n".encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def usual_run(kioku: Path, scratch: Path) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    provider = f'api = "chat"\nbase_url = "http://127.0.0.1:{server.server_port}/v1"\ncontext_window = 1000000'
    config = f'model = "scripted/model"\nmode = "development"\n[providers.scripted]\n{provider}\n'
    for folder in ("home/kioku", "work/src"):
        (scratch / folder).mkdir(parents=True)
    (scratch / "home/kioku/config.toml").write_text(f"{config}[memory]\nreview = false\n")
    (scratch / "work/src/answer.py").write_text("answer = 41\n")
    (scratch / "work/AGENTS.md").write_text("Be brief.\n")
    os.chdir(scratch / "work")
    variables = {"PATH": os.environ["PATH"], "HOME": f"{scratch}/home", "KIOKU_HOME": f"{scratch}/home/kioku"}
    os.environ.clear()
    os.environ.update(variables | {"TERM": "xterm-256color", "LANG": "C.UTF-8"})
    subprocess.run(["git", "init", "--quiet"], check=True)
    for prompt in CALLS:
        subprocess.run([kioku, "exec", prompt], stdin=subprocess.DEVNULL, capture_output=True, check=True)
    in_terminal(kioku, "only-reply")
    subprocess.run([kioku, "server", "stop"], capture_output=True, check=True)


def in_terminal(kioku: Path, prompt: str) -> None:
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    with subprocess.Popen(["setsid", "--ctty", kioku, prompt], stdin=terminal, stdout=terminal, stderr=terminal):
        os.close(terminal)
        shown = b""
        while LAST_WORD.encode() not in shown:
            shown += os.read(screen, 4096)
        os.write(screen, b"/quit\r")
        # Reading fails once the client has left.
        with suppress(OSError):
            while os.read(screen, 4096):
                pass
