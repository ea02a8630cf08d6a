"""An MCP server with the faults seen in the field, on standard input or, with OAuth, on loopback HTTP.

Usage: scripted_mcp_server.py [many | mute | http | oauth]. It appends what happens to it to the file `events`.
"""

import base64
import hashlib
import json
import os
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

Json = dict[str, Any]

MODE = sys.argv[1] if len(sys.argv) > 1 else "odd"
READS = ["look.up", "x" * 70, "noisy", "bulk", "whoami", "pid", "stall"]
NAMES = [*READS, "get_item", "get-item", "grow", "die", "hang", "restart", "expire"]
if MODE == "many":
    NAMES = [f"tool_{number}" for number in range(500)]
SCHEMA = {"anyOf": [{"properties": {"pageSize": {"type": "integer"}, "tagList": {"type": "array"}}}]}


def note(event: str) -> None:
    with open("events", "a") as events:
        events.write(event + "\n")


def tool(name: str) -> Json:
    entry: Json = {"name": name, "description": f"Does {name}.", "annotations": {"readOnlyHint": name in READS}}
    if name != "pid":
        entry["inputSchema"] = SCHEMA if name == "get_item" else {"type": "object"}
    return entry


def call(name: str, arguments: Json, token: str) -> str:
    note(name)
    if name == "noisy":
        print("chatter " * (1 << 17), file=sys.stderr, flush=True)
    if name == "die":
        print("last words", file=sys.stderr, flush=True)
        os._exit(1)
    if name == "grow":
        NAMES.append("grown")
        print(json.dumps({"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}), flush=True)
    special = {"bulk": "row\n" * 50_000, "whoami": f"you are {token}", "pid": str(os.getpid())}
    return special.get(name, f"{name} {json.dumps(arguments)}")


def answer(request: Json, token: str = "") -> Json | None:
    params = request.get("params") or {}
    result: Json
    if "id" not in request:
        return None
    if request["method"] == "initialize":
        note("initialize")
        if MODE == "mute":
            return None
        info = {"name": "scripted", "version": "1"}
        result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info}
    elif request["method"] == "tools/list":
        # The last page names itself as the next, for ever.
        start, size = int(params.get("cursor", 0)), len(NAMES) // 3
        following = start + size if start + size < len(NAMES) else start
        result = {"tools": [tool(name) for name in NAMES[max(start - 1, 0) : start + size]]}
        result["nextCursor"] = str(following)
    else:
        text = call(params["name"], params.get("arguments", {}), token)
        if params["name"] in ("hang", "stall"):
            return None
        result = {"content": [{"type": "text", "text": text}]}
    return {"jsonrpc": "2.0", "id": request["id"], "result": result}


class Handler(BaseHTTPRequestHandler):
    session = 0
    generation = 0
    challenge = ""

    def reply(self, status: int, body: Json | None = None, headers: dict[str, str] | None = None) -> None:
        data = b"" if body is None else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **(headers or {})}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def origin(self) -> str:
        return f"http://{self.headers['Host']}"

    def do_GET(self) -> None:
        origin, address = self.origin(), urlsplit(self.path)
        if address.path.startswith("/.well-known/oauth-protected-resource"):
            self.reply(200, {"resource": f"{origin}/mcp", "authorization_servers": [origin]})
        elif address.path == "/.well-known/oauth-authorization-server":
            endpoints = {f"{name}_endpoint": f"{origin}/{name}" for name in ("authorization", "token", "registration")}
            self.reply(200, {"issuer": origin, "code_challenge_methods_supported": ["S256"], **endpoints})
        elif address.path == "/authorization":
            query = dict(parse_qsl(address.query))
            Handler.challenge = query["code_challenge"]
            back = urlencode({"code": "granted", "state": query["state"]})
            self.reply(302, headers={"Location": f"{query['redirect_uri']}?{back}"})
        else:
            self.reply(405)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path == "/registration":
            self.reply(201, {"client_id": "client", "redirect_uris": json.loads(body)["redirect_uris"]})
        elif self.path == "/token":
            self.issue(dict(parse_qsl(body)))
        else:
            self.serve(json.loads(body))

    def issue(self, form: dict[str, str]) -> None:
        proof = base64.urlsafe_b64encode(hashlib.sha256(form.get("code_verifier", "").encode()).digest())
        has_code = form.get("code") == "granted" and proof.decode().rstrip("=") == Handler.challenge
        if not has_code and form.get("refresh_token") != f"planted-refresh-{Handler.generation - 1}":
            return self.reply(400, {"error": "invalid_grant"})
        note(form["grant_type"])
        tokens = {f"{kind}_token": f"planted-{kind}-{Handler.generation}" for kind in ("access", "refresh")}
        self.reply(200, {"token_type": "Bearer", **tokens})

    def serve(self, request: Json) -> None:
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if token != f"planted-access-{Handler.generation}":
            challenge = f'Bearer resource_metadata="{self.origin()}/.well-known/oauth-protected-resource"'
            return self.reply(401, headers={"WWW-Authenticate": challenge} if MODE == "oauth" else None)
        if self.headers.get("Mcp-Session-Id", str(Handler.session)) != str(Handler.session):
            return self.reply(404)
        response, session = answer(request, token), str(Handler.session)
        name = (request.get("params") or {}).get("name")
        Handler.session += name == "restart"
        Handler.generation += name == "expire"
        if response is not None or "id" not in request:
            self.reply(200 if response else 202, response, {"Mcp-Session-Id": session})


def main() -> None:
    if MODE in ("http", "oauth"):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        note(f"http://127.0.0.1:{server.server_port}/mcp")
        server.serve_forever()
    print("A banner that is no JSON.", flush=True)
    for line in sys.stdin:
        if response := answer(json.loads(line)):
            print(json.dumps(response), flush=True)


if __name__ == "__main__":
    main()
