"""A loopback proxy in front of a real API server, which injects faults into chosen requests."""

import contextlib
import http.client
import itertools
import json
import queue
import socket
import ssl
import struct
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.lab.control_plane import ControlPlane

FAULTS = ("429", "500", "503", "410", "reset", "truncated", "half_json", "stall", "html", "html_200", "html_404", "401")
# Given a request's path, the fault to inject, or None.
Schedule = Callable[[str], str | None]


class FaultProxy:
    def __init__(self, cluster: ControlPlane):
        self.cluster = cluster
        self.schedules: dict[str, Schedule] = {}
        self.stopping = threading.Event()
        self._numbers = itertools.count()
        self._tls = ssl.create_default_context(cafile=cluster.ca_cert)
        self._idle = queue.SimpleQueue()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.proxy = self

    def __enter__(self) -> "FaultProxy":
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_) -> None:
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()

    def connection(self, schedule: Schedule) -> dict:
        """Module options that reach the cluster under this schedule. Each has a path prefix of its own."""
        prefix = str(next(self._numbers))
        self.schedules[prefix] = schedule
        return {"host": f"http://127.0.0.1:{self._server.server_port}/{prefix}", "api_key": self.cluster.admin_token}

    def forward(self, path: str, authorization: str) -> tuple[int, bytes, str]:
        try:
            upstream = self._idle.get_nowait()
        except queue.Empty:
            upstream = http.client.HTTPSConnection("127.0.0.1", self.cluster.port, context=self._tls, timeout=60)
        upstream.request("GET", path, headers={"Authorization": authorization, "Accept": "application/json, */*"})
        response = upstream.getresponse()
        answer = response.status, response.read(), response.getheader("Content-Type", "text/plain")
        self._idle.put(upstream)
        return answer


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def do_GET(self):
        proxy = self.server.proxy
        prefix, _, rest = self.path[1:].partition("/")
        fault = proxy.schedules[prefix](f"/{rest}")
        if fault in ("reset", "stall"):
            proxy.stopping.wait(5 if fault == "stall" else 0)
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.close_connection = True
            self.connection.close()
        elif fault and fault.startswith("html"):
            self._answer(
                int(fault[5:] or 502), b"<html><body><h1>No server is available</h1></body></html>", "text/html"
            )
        elif fault == "plain_404":
            self._answer(404, b"404 page not found\n", "text/plain")
        elif fault and fault[:3].isdigit():
            status, _, retry_after = fault.partition(" after ")
            body = json.dumps({"kind": "Status", "code": int(status), "message": "injected"}).encode()
            self._answer(int(status), body, "application/json", retry_after=retry_after or "0")
        else:
            status, body, content_type = proxy.forward(f"/{rest}", self.headers.get("Authorization", ""))
            is_cut = fault == "truncated" or (fault and "json" in content_type)
            sent = body[: len(body) // 2] if is_cut else body
            self._answer(status, sent, content_type, length=len(body if fault == "truncated" else sent))
            self.close_connection = fault == "truncated"

    def _answer(self, status, body, content_type, length=None, retry_after=None):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(length or len(body)))
        if retry_after:
            self.send_header("Retry-After", retry_after)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
