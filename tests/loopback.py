"""A real HTTP server on loopback, which can be told to misbehave, and a clock that does not wait."""

import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support import REPOSITORY


@dataclass
class Request:
    method: str
    path: str
    fields: dict
    headers: dict
    body: bytes


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut_at: int | None = None  # send this many bytes only
    stall: bool = False  # and then keep the connection open
    sized: bool = True


class Clock:
    """Stands in for the `time` module in `fuseloc.data.download.http`."""

    def __init__(self):
        self.waits = []

    def sleep(self, seconds):
        self.waits.append(seconds)

    def monotonic(self):
        return sum(self.waits)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        fields = dict(parse_qsl(f"{address.query}&{form}"))
        request = Request(self.command, address.path, fields, dict(self.headers), form.encode())
        self.server.requests.append(request)
        reply = self.server.fault(request) or self.server.answer(request)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in {**({"Content-Length": len(body)} if reply.sized else {}), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body[: reply.cut_at])
        if reply.stall:
            self.server.stalled.set()
            self.server.closing.wait()

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def serving(answer):
    """A server for `answer(request) -> Reply`. Its `fault(request)` may give another reply first."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.fault, server.requests = answer, lambda request: None, []
        server.stalled, server.closing = threading.Event(), threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


def at_first(*replies):
    """A fault that passes."""
    waiting = list(replies)
    return lambda request: waiting.pop(0) if waiting else None


def kill_when(ready, code):
    """Runs Python code in a client of its own, which does not pause, and kills it once `ready(seconds)` is true."""
    prelude = "from fuseloc.data.download import http; http.pause = lambda seconds: None\n"
    with subprocess.Popen([sys.executable, "-c", prelude + code], cwd=REPOSITORY) as client:
        reached = ready(120)
        client.kill()
    assert reached
