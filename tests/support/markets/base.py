"""What the markets' stand-ins share: a loopback server, a balance, and replies that get lost."""

import json
import threading
import time
from collections import Counter
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import httpx

from tests.support.server import PLAIN_HTTP

PAGE_SIZE = 3  # Small, so that every test pages.


class Rejection(Exception):
    def __init__(self, status, body):
        self.status, self.body = status, body


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes


@dataclass(frozen=True)
class Payment:
    worker: str
    assignment: str
    is_reward: bool
    cents: int
    fee: int


@dataclass(frozen=True)
class Slot:
    """What a worker has on accepting. `url` is where the market sends their browser."""

    market_id: str
    worker: str
    assignment: str
    url: str


class StandIn:
    """A subclass has `route(request) -> (operation, action)`, where the action gives a status and a body."""

    fee_rate: Decimal

    def __init__(self, balance=10**9, lag=0.0):
        self.balance = balance  # cents
        self.lag = lag  # seconds for which the market hides what has just happened
        self.payments = []
        self.messages = []  # worker, text
        self.calls = Counter()
        self.lost = Counter()
        self.loses = lambda operation: False  # whether to hang up once the operation has taken effect
        self.fails = lambda operation: False  # whether to answer with a failure and do nothing
        self.failure_status = 503
        self.lock = threading.RLock()
        self._skipped = 0.0
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self._browser = httpx.Client(**PLAIN_HTTP)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        self._browser.close()

    def now(self):
        return time.time() + self._skipped

    def skip(self, seconds):
        self._skipped += seconds

    def lose_next(self, *operations):
        waiting = list(operations)
        self.loses = lambda operation: operation in waiting and not waiting.remove(operation)

    def hand_in(self, slot, url, method, fields):
        """Submits the assignment to the market, as the signed-in worker's browser does."""
        assert url.startswith(f"{self.url}/"), url
        cookie = {"Cookie": f"worker={slot.worker}"}
        self._browser.request(method, url, data=fields or None, headers=cookie).raise_for_status()

    def fee(self, cents):
        return max(int((cents * self.fee_rate).quantize(Decimal(1), ROUND_HALF_UP)), 1)

    def cost(self, cents):
        return cents + self.fee(cents)

    def book(self, worker, assignment, is_reward, cents):
        self.payments.append(Payment(worker, assignment, is_reward, cents, self.fee(cents)))
        self.balance -= self.cost(cents)

    def answer(self, request):
        """A status and a body, or None to hang up."""
        with self.lock:
            try:
                operation, action = self.route(request)
                self.calls[operation] += 1
                if self.fails(operation):
                    return self.failure_status, {}
                reply = action()
            except Rejection as rejection:
                return rejection.status, rejection.body
            if operation != "hand in" and self.loses(operation):
                self.lost[operation] += 1
                return None
            return reply


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, address.path, dict(parse_qsl(address.query)), self.headers, body)
        reply = self.server.stand_in.answer(request)
        if reply is None:
            self.close_connection = True
            return
        status, content = reply
        is_page = isinstance(content, str)
        data = (content if is_page else json.dumps(content)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if is_page else "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_DELETE = do_POST

    def handle(self):
        try:
            super().handle()
        except ConnectionError:  # Tests kill clients.
            self.close_connection = True

    def log_message(self, *_):
        pass
