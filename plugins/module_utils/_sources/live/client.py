"""Requests to an API server that may itself be restarting: transient faults are retried, lasting ones explained."""

from __future__ import annotations

import contextlib
import json
import threading
import time
from collections.abc import Callable, Collection, Mapping
from datetime import datetime, timedelta, timezone
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar

from ..._formats.objects import Json, dig
from ..._formats.values import as_names, as_number
from ..._model.errors import Unreadable
from .credentials import load_credentials
from .kubeconfig import Login
from .refusals import Busy, expired_login, explain
from .transport import USER_AGENT, Response, Transport

T = TypeVar("T")
REQUEST_TIMEOUT, RETRY_TIMEOUT = 30, 20
FIRST_PAUSE, LONGEST_PAUSE = 0.05, 2.0
# So many of the pauses that the server asks for with Retry-After come on top of retry_timeout.
ASKED_PAUSES = 3
# A pass may take this long, or this many times the longer of the two timeouts.
PASS_SECONDS, PASS_TIMEOUTS = 600, 20
# When this many requests of a pass have been repeated in vain, the others get one try each.
MOST_GIVEN_UP = 3
_HEADERS = {"Accept": "application/json, */*", "Accept-Encoding": "gzip", "User-Agent": USER_AGENT}


class Client:
    def __init__(self, login: Login, options: Mapping[str, Any], environ: Mapping[str, str]) -> None:
        self._login, self._environ = login, environ
        self._options = {**options, "proxy": options.get("proxy") or login.cluster.get("proxy-url")}
        self._timeout = _seconds(options, "request_timeout", REQUEST_TIMEOUT) or REQUEST_TIMEOUT
        self._retry_seconds = _seconds(options, "retry_timeout", RETRY_TIMEOUT)
        self._lock = threading.Lock()
        self._clock_offset = timedelta()
        self._was_accepted = False
        self._may_be_starting = False
        self._is_route = False
        self._pass_seconds = max(PASS_SECONDS, PASS_TIMEOUTS * max(self._timeout, self._retry_seconds))
        # What has come from the server, for a wait to keep within its share.
        self.bytes_read = 0
        self._log_in()
        self.begin_pass()

    def now(self) -> datetime:
        """By the server's clock, which is the one that stamped its objects."""
        return datetime.now(timezone.utc) + self._clock_offset

    def begin_pass(self) -> None:
        self._down: Unreadable | None = None
        self._pass_ends, self._given_up = time.monotonic() + self._pass_seconds, 0
        # It may have restarted since the last pass.
        self._may_be_starting = self._may_be_starting or self._was_accepted

    def close(self) -> None:
        self._transport.close()

    def get(
        self, path: str, what: str, read: Callable[[Response], T], answers: Collection[int] = (), retry: bool = True
    ) -> T:
        """`read` raises ValueError for a body that is not what was asked for, which counts as a passing fault."""
        first_fault, pause = None, FIRST_PAUSE
        while True:
            self._require_worth_asking()
            try:
                return self._attempt(path, what, read, answers)
            except Unreadable as fault:
                if not (fault.transient and retry) or self._given_up >= MOST_GIVEN_UP:
                    raise
                first_fault = first_fault or time.monotonic()
                asked = fault.retry_after if isinstance(fault, Busy) else 0
                deadline = min(first_fault + self._retry_seconds + ASKED_PAUSES * asked, self._pass_ends)
                if time.monotonic() + (delay := max(pause, asked)) > deadline:
                    raise self._lasting(fault) from None
                time.sleep(delay)
                pause = min(pause * 2, LONGEST_PAUSE)

    def get_briefly(self, path: str, what: str, seconds: float) -> str:
        """Text that is worth one short try."""
        self._require_worth_asking()
        response = self._send(path, min(seconds, self._timeout))
        if response.status != 200:
            raise explain(response, what, self.server, self._login, self._was_accepted)
        return text_body(response)

    def dry_run(self, path: str, manifest: Json) -> str:
        """The server's reason for refusing to create the object, or nothing."""
        self._require_worth_asking()
        response = self._transport.dry_run(path, self._headers(), self._timeout, json.dumps(manifest).encode())
        if response.status in (200, 201):
            return ""
        with contextlib.suppress(ValueError):
            message = str(dig(json.loads(response.body), "message", ""))
            # A webhook that fails closed shows as an internal error.
            if message and (response.status in (400, 403, 422) or "webhook" in message):
                return message
        raise explain(response, "a dry run", self.server, self._login, self._was_accepted)

    def through_route(self, host: str, extra_ca: str) -> Client | None:
        """A client for one of the cluster's routes. None for a login with no token, which a route cannot see."""
        scheme, _, token = (self._credentials.authorization or "").partition(" ")
        if scheme != "Bearer":
            return None
        cluster = {key: value for key, value in self._login.cluster.items() if key != "tls-server-name"}
        login = Login(self._login.origin, {**cluster, "server": f"https://{host}"}, {"token": token})
        client = Client(login, {**self._options, "impersonate_user": None, "impersonate_groups": None}, self._environ)
        client._is_route = True
        client._credentials.tls.load_default_certs()
        with contextlib.suppress(OSError, TypeError, ValueError):
            client._credentials.tls.load_verify_locations(cadata=extra_ca)
        return client

    def _require_worth_asking(self) -> None:
        if self._down:
            raise self._down
        if time.monotonic() > self._pass_ends:
            raise Unreadable(
                f"Reading from {self.server} took more than {self._pass_seconds:g} seconds in all, and was given up.",
                "Check the API server's health. For a large cluster or a slow link, raise request_timeout.",
                transient=True,
            )

    def _log_in(self) -> None:
        credentials = load_credentials(self._login)
        options = {**self._options, "tls_server_name": self._login.cluster.get("tls-server-name")}
        transport = Transport(self._login.cluster["server"], credentials.tls, options, self._environ)
        self._credentials, self._transport, self.server = credentials, transport, transport.server

    def _attempt(self, path: str, what: str, read: Callable[[Response], T], answers: Collection[int]) -> T:
        response = self._send(path)
        if response.status == 401 and self._renew_login():
            response = self._send(path)
        if response.status == 401 and (ends := self._credentials.ends) and ends < self.now():
            raise expired_login(self._login, ends)
        if not self._is_route and (response.status == 403 or (response.status == 404 and self._may_be_starting)):
            self._require_started()
            response = self._send(path)
        if response.status >= 500 and response.status in answers:
            # Only what the server says twice is its answer.
            response = self._send(path)
        if response.is_html and response.status not in (401, 403):
            raise Busy(
                f"{self.server} answered with an HTML page (HTTP {response.status}) in place of {what}.",
                "That comes from a load balancer or a proxy: check the address, and the API servers behind it.",
            )
        is_failure_report = response.status >= 500 and response.body.startswith(b"{")
        if response.status != 200 and (response.status not in answers or is_failure_report):
            raise explain(response, what, self.server, self._login, self._was_accepted)
        try:
            answer = read(response)
        except (ValueError, RecursionError):
            raise Busy(
                f"The answer of {self.server} for {what} is cut short, or is not from an API server.",
                "Check the address, and any proxy or load balancer on the way.",
            ) from None
        self._was_accepted = True
        return answer

    def _send(self, path: str, seconds: float = 0) -> Response:
        try:
            response = self._transport.get(path, self._headers(), seconds or self._timeout)
        except Unreadable:
            self._may_be_starting = True
            raise
        self.bytes_read += response.transferred
        with contextlib.suppress(TypeError, ValueError):
            self._clock_offset = parsedate_to_datetime(response.headers.get("Date", "")) - datetime.now(timezone.utc)
        return response

    def _headers(self) -> Any:
        from urllib3 import HTTPHeaderDict

        headers = HTTPHeaderDict(_HEADERS)
        if self._credentials.authorization:
            headers["Authorization"] = self._credentials.authorization
        if user := self._options.get("impersonate_user") or self._login.user.get("as"):
            headers["Impersonate-User"] = user
        for group in as_names(self._options.get("impersonate_groups") or self._login.user.get("as-groups"), "groups"):
            headers.add("Impersonate-Group", group)
        return headers

    def _renew_login(self) -> bool:
        with self._lock:
            stale = self._login
            with contextlib.suppress(Unreadable):
                # The operator may have switched to another cluster in the meantime.
                if stale.reread and (fresh := stale.reread()).cluster == stale.cluster:
                    self._login = fresh
            if self._login.user == stale.user and not {"exec", "tokenFile", "auth-provider"} & set(stale.user):
                return False
            self._log_in()
        return True

    def _require_started(self) -> None:
        """A server that has only just come back denies what it will allow, and lacks kinds that it will serve."""
        health = self._send("/healthz")
        # Until it has read its roles it denies even what everyone may read, to all but system:masters.
        if health.status == 403 and self._send("/version").status == 403:
            self._may_be_starting = True
            raise Busy(
                f"{self.server} denies even /version (403 Forbidden), as it does for a moment after it starts.",
                "Run the checks again. If this lasts, check the login, and any proxy on the way.",
            )
        if self._may_be_starting and health.status >= 500 and b"[-]poststarthook" in health.body:
            raise Busy(f"{self.server} has not finished starting.", "Wait for it, and run the checks again.")
        self._may_be_starting = False

    def _lasting(self, fault: Unreadable) -> Unreadable:
        """If the whole server is gone, later requests of this pass need not each wait to learn it."""
        self._given_up += 1
        try:
            self._attempt("/api", "its list of APIs", json_body, answers=(403, 404))
        except Unreadable as error:
            if error.transient:
                self._down = self._down or error
        return self._down or fault


def json_body(response: Response) -> Any:
    return json.loads(response.body) if response.status == 200 else None


def text_body(response: Response) -> str:
    return response.body.decode("utf-8", "replace")


def _seconds(options: Mapping[str, Any], name: str, default: float) -> float:
    return default if options.get(name) is None else as_number(options[name], name)
