"""An OpenAI-compatible endpoint on loopback, into which a test injects faults."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.scripted import agreeable


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    drip: float = 0
    """Seconds between the bytes of the body."""


@dataclass
class Received:
    body: dict
    headers: dict
    path: str

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]


def completion(text, finish_reason="stop", prompt_tokens=None):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    body = {"id": "1", "object": "chat.completion", "created": 0, "model": "fake", "choices": [choice]}
    if prompt_tokens:
        body["usage"] = {"prompt_tokens": prompt_tokens, "completion_tokens": 7, "total_tokens": prompt_tokens + 7}
    return Response(body)


def error(status, message="no", headers=None, **details):
    return Response({"error": {"message": message, **details}}, status, headers or {})


def answer(request, reply=agreeable):
    return completion(reply(request.prompt), prompt_tokens=len(json.dumps(request.body["messages"])) // 3)


class FakeEndpoint(ThreadingHTTPServer):
    """Serves `queue` in order, and then `default`. Each is a `Response`, or a function from the request to one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.queue = []
        self.default = answer
        self.requests = []
        self.open = set()
        self.most_open = 0
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Received(body, {name.lower(): value for name, value in self.headers.items()}, self.path)
        self.server.requests.append(request)
        response = self.server.queue.pop(0) if self.server.queue else self.server.default
        response = response(request) if callable(response) else response
        if response is not None:  # None hangs up without a word
            self.server.open.add(self)
            self.server.most_open = max(self.server.most_open, len(self.server.open))
            with suppress(ConnectionError):
                self._send(response)
            self.server.open.remove(self)

    def _send(self, response):
        data = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        self.send_response(response.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            **response.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        for part in [data[i : i + 1] for i in range(len(data))] if response.drip else [data]:
            self.wfile.write(part)
            if response.drip and self.server.closing.wait(response.drip):
                return

    def log_message(self, *_):
        pass
