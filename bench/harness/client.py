"""JSON requests to a product's server."""

import json
from contextlib import closing
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPConnection

from .errors import InvalidRunError
from .wire import Json


@dataclass(frozen=True)
class Client:
    port: int
    token: str | None = None
    timeout: float | None = None

    def headers(self) -> dict[str, str]:
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        return headers

    def send(self, path: str, body: Json | None = None, method: str = "POST") -> str:
        """By `method` if there is a body, else a GET, on a connection of its own."""
        method, data = ("GET", None) if body is None else (method, json.dumps(body).encode())
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=self.timeout)) as connection:
            connection.request(method, path, data, self.headers())
            response = connection.getresponse()
            text = response.read().decode()
        if response.status >= HTTPStatus.MULTIPLE_CHOICES:
            raise InvalidRunError(f"{method} {path} answered {response.status}: {text[:300]}")
        return text

    def field(self, name: str, path: str, body: Json | None = None) -> str:
        return str(json.loads(self.send(path, body))[name])

    def call_tool(self, path: str, call: Json) -> None:
        """As an MCP client."""
        answer = self.send(path, {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
        if '"isError":false' not in answer:
            raise InvalidRunError(f"the call {call} failed: {answer[:300]}")
