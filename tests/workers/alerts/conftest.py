import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Receiver(ThreadingHTTPServer):
    """A local webhook. It gives the statuses in `answers` first, and then 200."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hooks/s3cret"
        self.answers, self.tries, self.messages = [], [], []

    def events(self):
        return [message["event"] for message in self.messages]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = self.server.answers.pop(0) if self.server.answers else 200
        self.server.tries.append(self.headers["Idempotency-Key"])
        if status == 200:
            self.server.messages.append(body)
        self.send_response(status)
        self.send_header("Location", self.server.url)
        if status == 429:
            self.send_header("Retry-After", "120")
        self.end_headers()

    def log_message(self, *_):
        pass


def serve():
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


webhook = pytest.fixture(serve, name="webhook")
slack = pytest.fixture(serve, name="slack")
