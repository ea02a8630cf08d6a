"""A language server for tests, which misbehaves as the text of the file that it is asked about says."""

import json
import sys
from pathlib import Path
from typing import Any

Message = dict[str, Any]
RANGE = {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 1}}


def send(**message: object) -> None:
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    sys.stdout.buffer.flush()


def receive() -> Message:
    header = sys.stdin.buffer.readline()
    if not header:
        sys.exit(0)
    sys.stdin.buffer.readline()
    message: Message = json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))
    return message


def ask(method: str, params: Message) -> object:
    send(id=method, method=method, params=params)
    while (answer := receive()).get("id") != method:
        pass
    return answer["error"]["code"] if "error" in answer else answer["result"]


def may_write() -> bool:
    try:
        Path("made-by-the-server").touch()
    except OSError:
        return False
    return True


def publish(uri: str, version: int, text: str) -> None:
    if "silent" in text:
        # A clean report, but on another version.
        version, text = version - 1, ""
    found = [{"range": RANGE, "message": word} for word in text.split() if word.startswith("bad")]
    send(method="textDocument/publishDiagnostics", params={"uri": uri, "version": version, "diagnostics": found})


def main() -> None:
    text = ""
    changes: list[str] = []
    while True:
        message = receive()
        method, params = message["method"], message["params"]
        if method == "initialize":
            # More than a pipe holds.
            print("noise " * 100_000, file=sys.stderr, flush=True)
            send(id=message["id"], result={"capabilities": {"hoverProvider": True, "referencesProvider": True}})
        elif method in ("textDocument/didOpen", "textDocument/didChange"):
            document = params["textDocument"]
            text = params.get("contentChanges", [document])[0]["text"]
            publish(document["uri"], document["version"], text)
        elif method == "workspace/didChangeWatchedFiles":
            changes += [f"{Path(change['uri']).name} {change['type']}" for change in params["changes"]]
        elif method == "textDocument/references":
            names = ["a.toy", "b.toy", "c.toy", "a.secret"]
            send(id=message["id"], result=[{"uri": Path(name).absolute().as_uri(), "range": RANGE} for name in names])
        elif method == "textDocument/hover" and "crash" in text:
            print("out of cheese", file=sys.stderr, flush=True)
            sys.exit(7)
        elif method == "textDocument/hover" and "silent" not in text:
            report = {
                "settings": ask("workspace/configuration", {"items": [{"section": "toy.size"}, {"section": "none"}]}),
                "unknown": ask("toy/unknown", {}),
                "may_write": may_write(),
                "changes": changes,
            }
            send(id=message["id"], result={"contents": json.dumps(report)})


if __name__ == "__main__":
    main()
