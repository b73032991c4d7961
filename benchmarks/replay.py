"""A server that makes a real cluster look many times as large, by repeating its nodes and pods."""

from __future__ import annotations

import contextlib
import gzip
import json
import ssl
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from tests.lab.control_plane import ApiError

from . import manifests
from .large_cluster import LargeCluster, rack_name

PAGE_SIZE = 500


@contextlib.contextmanager
def replaying(cluster: LargeCluster, racks: int) -> Iterator[Path]:
    """Gives a kubeconfig for a cluster of `racks` times the size. Pages are made ahead; all else is passed on."""
    plane = cluster.plane
    pages = {path: _pages(cluster, path, racks) for path in ("/api/v1/nodes", "/api/v1/pods")}

    def answer(target: str) -> tuple[int, bytes]:
        url = urlsplit(target)
        query = dict(parse_qsl(url.query))
        if url.path in pages and query.keys() <= {"limit", "continue"} and query.get("limit") == str(PAGE_SIZE):
            return 200, pages[url.path][int(query.get("continue", 0))]
        try:
            status, body = 200, plane.get(target)
        except ApiError as error:
            status, body = error.status, error.body
        if url.path.endswith("/daemonsets"):
            for item in body["items"]:
                item["status"] = manifests.daemon_set_status(cluster.nodes * racks)
        return status, _packed(body if isinstance(body, str) else json.dumps(body))

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            status, body = answer(self.path)
            self.send_response_only(status)
            self.send_header("Content-Encoding", "gzip")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(plane.server_cert, plane.server_key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield plane.write_kubeconfig(f"racks-{racks}", {"token": "any"}, f"https://127.0.0.1:{server.server_port}")
        finally:
            server.shutdown()


def _pages(cluster: LargeCluster, path: str, racks: int) -> list[bytes]:
    real = [json.dumps(page["items"], separators=(",", ":")) for page in cluster.pages(path, PAGE_SIZE) if racks]
    count = len(real) * racks
    copies = (items.replace(rack_name(0), rack_name(rack)) for rack in range(racks) for items in real)
    pages = [
        _packed(f'{{"metadata":{{"continue":"{number if number < count else ""}"}},"items":{items}}}')
        for number, items in enumerate(copies, start=1)
    ]
    return pages or [_packed('{"metadata":{},"items":[]}')]


def _packed(text: str) -> bytes:
    """At the level that the API server uses."""
    return gzip.compress(text.encode(), compresslevel=1)
