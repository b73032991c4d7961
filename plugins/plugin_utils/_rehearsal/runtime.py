"""A stand-in for the container runtime, which answers each gRPC call with an empty message.

The kubelet parses its reservations and eviction thresholds only after a runtime has answered. Since no request has to
be understood, these few frames of HTTP/2 (RFC 9113) do the work of a gRPC library.
"""

from __future__ import annotations

import contextlib
import os
import socketserver
import threading
from collections.abc import Iterator
from pathlib import Path

SOCKET = "runtime.sock"
_PREFACE_LENGTH, _HEADER_LENGTH = 24, 9
_DATA, _HEADERS, _SETTINGS, _PING = 0, 1, 4, 6
_END_STREAM = _ACK = 1
_END_HEADERS = 4
_NO_STREAM, _EMPTY_MESSAGE = bytes(4), bytes(5)
# In HPACK (RFC 7541): ":status: 200" by its index, and then a literal.
_OK = b"\x88\x00\x0ccontent-type\x10application/grpc"
_DONE = b"\x00\x0bgrpc-status\x010"


class _Answer(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        with contextlib.suppress(OSError):
            self.rfile.read(_PREFACE_LENGTH)
            self._send(_SETTINGS, 0, _NO_STREAM, b"")
            while len(header := self.rfile.read(_HEADER_LENGTH)) == _HEADER_LENGTH:
                payload = self.rfile.read(int.from_bytes(header[:3], "big"))
                kind, flags, stream = header[3], header[4], header[5:]
                if kind in (_SETTINGS, _PING) and not flags & _ACK:
                    self._send(kind, _ACK, stream, payload if kind == _PING else b"")
                elif kind == _DATA and flags & _END_STREAM:
                    self._send(_HEADERS, _END_HEADERS, stream, _OK)
                    self._send(_DATA, 0, stream, _EMPTY_MESSAGE)
                    self._send(_HEADERS, _END_HEADERS | _END_STREAM, stream, _DONE)

    def _send(self, kind: int, flags: int, stream: bytes, payload: bytes) -> None:
        self.wfile.write(len(payload).to_bytes(3, "big") + bytes([kind, flags]) + stream + payload)


@contextlib.contextmanager
def stand_in_runtime(folder: Path) -> Iterator[None]:
    """It listens on SOCKET in that folder."""
    with contextlib.ExitStack() as stack:
        # A socket's path may have only 107 bytes.
        descriptor = os.open(folder, os.O_PATH)
        stack.callback(os.close, descriptor)
        server = socketserver.ThreadingUnixStreamServer(f"/proc/self/fd/{descriptor}/{SOCKET}", _Answer)
        stack.enter_context(server)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        stack.callback(server.shutdown)
        yield
