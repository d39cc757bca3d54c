"""The scripted model: it answers at once unless told otherwise, and notes when requests and replies pass."""

import json
import re
import secrets
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import perf_counter, sleep
from typing import Any

from .wire import WIRES, Call

_PIECES = [*(f"w{number:03} " for number in range(499)), "end."]
ANSWER = "".join(_PIECES)
_SCRIPT_ID = re.compile(rb"bench-[0-9a-f]{8}")
# Encoded ahead, to keep the model's own work out of the figures.
_ANSWERS = {path: wire.text(_PIECES) for path, wire in WIRES.items()}
_WHOLE_ANSWERS = {path: [b"".join(wire.text([ANSWER]))] for path, wire in WIRES.items()}


@dataclass
class Exchange:
    """One request and its reply. Times are `perf_counter` readings."""

    step: int
    """How many tool results the request holds."""
    tools: int
    size: int
    last_result: str
    body: bytes | None
    received: float
    """The body's last byte was read."""
    due: float
    """The reply begins no sooner."""
    replied: float = 0.0
    """The reply's last write began."""


@dataclass
class Script:
    """The calls that the model makes, one per request, in the chat whose prompt holds `id`."""

    id: str = field(default_factory=lambda: f"bench-{secrets.token_hex(4)}")
    calls: list[Call] = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)
    keep_bodies: range = range(0)
    answers_at_once: bool = False
    """In one event, as a call is sent, instead of word by word."""
    seconds: float = 0
    """How long each call takes."""
    on_request: Callable[[], None] | None = None


class Model(ThreadingHTTPServer):
    request_queue_size = 2048

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.scripts: dict[str, Script] = {}
        self.housekeeping: Callable[[str], str] = lambda _: "Title"
        """Answers the last message of a request that belongs to no script."""

    def reply(self, path: str, body: bytes, received: float) -> tuple[list[bytes], Exchange | None]:
        """The parsed request is freed on return, which keeps that cost out of the next gap."""
        request = json.loads(body)
        named = _SCRIPT_ID.search(body)
        if not (named and request.get("tools")):  # Housekeeping, such as naming the chat.
            asked = request["messages"][-1]["content"] if "messages" in request else ""
            return WIRES[path].text([self.housekeeping(asked)]), None

        script = self.scripts[named[0].decode()]
        results = [
            item
            for item in request.get("messages") or request["input"]
            if item.get("role") == "tool" or item.get("type") == "function_call_output"
        ]
        step = len(results)
        exchange = Exchange(
            step=step,
            # A namespace is one entry that holds several tools.
            tools=sum(len(entry["tools"]) if "tools" in entry else 1 for entry in request["tools"]),
            size=len(body),
            last_result=json.dumps(results[-1:]),
            body=body if step in script.keep_bodies else None,
            received=received,
            due=received + script.seconds,
        )
        script.exchanges.append(exchange)
        if script.on_request:
            script.on_request()
        if step >= len(script.calls):
            return (_WHOLE_ANSWERS if script.answers_at_once else _ANSWERS)[path], exchange
        return [WIRES[path].call(f"call_{script.id[-8:]}_{step}", script.calls[step])], exchange

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A product that exits drops its connections, and that is no fault.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Model
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        if not self.path.startswith("/v1/models"):
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        models = {"object": "list", "data": [{"id": "mock", "object": "model", "owned_by": "bench"}]}
        self._stream("application/json", [json.dumps(models).encode()], None)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        received = perf_counter()
        if self.path not in WIRES:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        self._stream("text/event-stream", *self.server.reply(self.path, body, received))

    def _stream(self, content_type: str, writes: Sequence[bytes], exchange: Exchange | None) -> None:
        if exchange and (left := exchange.due - perf_counter()) > 0:
            sleep(left)
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", content_type)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        *early, last = (b"%x\r\n%b\r\n" % (len(data), data) for data in writes)
        for chunk in early:
            self.wfile.write(chunk)
        if exchange:
            exchange.replied = perf_counter()
        self.wfile.write(last + b"0\r\n\r\n")

    def log_message(self, format: str, *args: Any) -> None:
        """Silent: a line per request would be timed too."""


@contextmanager
def serving() -> Iterator[Model]:
    with Model() as model:
        threading.Thread(target=model.serve_forever, kwargs={"poll_interval": 0.1}, daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()
