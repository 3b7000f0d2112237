"""A loopback HTTP server that notes what it is sent."""

from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


@dataclass
class Received:
    method: str
    path: str
    headers: dict
    body: bytes


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Received(self.command, self.path, headers, body)
        self.server.received.append(request)
        status, headers, content = self.server.answer(request)
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST

    def handle(self):
        with suppress(ConnectionError):  # Some tests have the caller give up before the answer.
            super().handle()

    def log_message(self, *_):
        pass


@contextmanager
def receiver(answer=lambda request: (204, {}, b""), tls=None):
    """`answer` gives a status, headers and a body. The server has `url`, `port`, `answer` and `received`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.answer, server.received, server.port = answer, [], server.server_port
        server.url = f"http://127.0.0.1:{server.port}"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
