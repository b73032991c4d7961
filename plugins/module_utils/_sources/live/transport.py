"""One GET or one dry run, once. This is the only place from which a request leaves."""

from __future__ import annotations

import ssl
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

from ..._formats.no_proxy import exempts
from ..._model.errors import Unreadable
from ..._model.libraries import missing_library
from ..._model.text import excerpt

USER_AGENT = "upgrade-guard"
CONNECT_SECONDS = 10
CONNECTIONS = 8
# A body may take this many times `request_timeout`, so long as it keeps coming.
BODY_PATIENCE = 4
MAX_BODY_BYTES = 512 * 1024 * 1024
LOOPBACK = ("localhost", "127.0.0.1", "::1")
RENEW_CERTIFICATES = (
    "Renew the cluster's certificates, and copy the admin's kubeconfig anew. On each control-plane node: with kubeadm, "
    "run kubeadm certs renew all and restart the static pods; with Kubespray, k8s-certs-renew.sh; with k3s or RKE2, "
    "restart the server. With an inventory, host_certificates says what has expired."
)


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    body: bytes
    # The size of the body as it was sent, perhaps compressed.
    transferred: int

    @property
    def is_html(self) -> bool:
        return "html" in self.headers.get("Content-Type", "") or self.body[:64].lstrip().startswith(b"<")


class Transport:
    def __init__(
        self, server: str, tls: ssl.SSLContext, options: Mapping[str, Any], environ: Mapping[str, str]
    ) -> None:
        import urllib3

        self.server = server.rstrip("/")
        settings: dict[str, Any] = {"maxsize": CONNECTIONS, "ssl_context": tls, "cert_reqs": tls.verify_mode}
        if options.get("tls_server_name") and server.startswith("https"):
            settings["server_hostname"] = options["tls_server_name"]
        try:
            proxy = _proxy_for(server, options, environ)
            self._pool = _proxy_manager(proxy, options, settings) if proxy else urllib3.PoolManager(**settings)
        except ValueError:
            raise Unreadable("The proxy's address is not an http, https or socks5 URL.", "Correct it.") from None
        self._via = " through the proxy" if proxy else ""

    def get(self, path: str, headers: Any, seconds: float) -> Response:
        return self._request("GET", path, headers, seconds)

    def dry_run(self, path: str, headers: Any, seconds: float, body: bytes) -> Response:
        """The only request that is no GET. The parameter is added here, so that no caller can leave it out."""
        headers["Content-Type"] = "application/json"
        return self._request("POST", f"{path}?dryRun=All", headers, seconds, body)

    def _request(self, method: str, path: str, headers: Any, seconds: float, sent: bytes | None = None) -> Response:
        import urllib3

        timeout = urllib3.Timeout(connect=min(CONNECT_SECONDS, seconds), read=seconds)
        try:
            response = self._pool.request(
                method,
                self.server + path,
                body=sent,
                headers=headers,
                timeout=timeout,
                retries=False,
                redirect=False,
                preload_content=False,
            )
            try:
                body = self._read(response, seconds)
                return Response(response.status, response.headers, body, response.tell())
            except BaseException:
                response.close()
                raise
            finally:
                response.release_conn()
        except (urllib3.exceptions.HTTPError, OSError) as error:
            raise self._explain(error) from None

    def close(self) -> None:
        self._pool.clear()

    def _read(self, response: Any, seconds: float) -> bytes:
        deadline = time.monotonic() + seconds * BODY_PATIENCE
        # read1 returns what has come, so that a body that trickles meets the deadline.
        parts, size = [], 0
        while (part := response.read1(1 << 18, decode_content=True)) or not response.isclosed():
            parts.append(part)
            size += len(part)
            if time.monotonic() > deadline:
                raise TimeoutError("timed out")
            if size > MAX_BODY_BYTES:
                raise Unreadable(f"An answer from {self.server} is over the limit of {MAX_BODY_BYTES >> 20} MiB.")
        return b"".join(parts)

    def _explain(self, error: Exception) -> Unreadable:
        text, where = str(error), f"{self.server}{self._via}"
        if "verify failed: certificate has expired" in text:
            return Unreadable(f"The certificate of {where} has expired, by this machine's clock.", RENEW_CERTIFICATES)
        if "CERTIFICATE_VERIFY_FAILED" in text or "doesn't match" in text:
            reason = text.partition("verify failed: ")[2].partition(" (_ssl")[0] or "it is for another name"
            return Unreadable(
                f"The certificate of {where} is not trusted: {excerpt(reason).rstrip('.')}.",
                "Give its CA as ca_cert, and check the server's address and this machine's clock.",
            )
        if "WRONG_VERSION_NUMBER" in text or "Failed to parse" in text or "No host specified" in text:
            return Unreadable(f"{where} is not the address of a server that speaks TLS.", "Correct the address.")
        causes = {
            "refused": "connection refused",
            "timed out": "it did not answer in time",
            "resolve": "its name does not resolve",
            "reset": "the connection was reset",
            "EOF occurred": "it hung up, as a load balancer with no server behind it does",
            "IncompleteRead": "its answer was cut short",
        }
        cause = next((words for sign, words in causes.items() if sign in text), excerpt(text, 200))
        return Unreadable(
            f"Cannot read from {where}: {cause}.",
            "Check that the API server is up and can be reached from here.",
            transient=True,
        )


def _proxy_for(server: str, options: Mapping[str, Any], environ: Mapping[str, str]) -> str | None:
    address = urlsplit(server)

    def variable(name: str) -> str | None:
        return environ.get(name.upper()) or environ.get(name)

    ambient = None if address.hostname in LOOPBACK else variable(f"{address.scheme}_proxy")
    proxy = options.get("proxy") or ambient
    no_proxy = options.get("no_proxy") or (None if options.get("proxy") else variable("no_proxy"))
    port = address.port or (443 if address.scheme == "https" else 80)
    if not proxy or exempts(no_proxy or "", address.hostname or "", port):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _proxy_manager(proxy: str, options: Mapping[str, Any], settings: Mapping[str, Any]) -> Any:
    import urllib3

    wanted = {name: value for name, value in (options.get("proxy_headers") or {}).items() if value}
    address = urlsplit(proxy)
    if address.scheme.startswith("socks5"):
        return _socks_manager(address, settings)
    if address.username:
        wanted.setdefault("proxy_basic_auth", unquote(f"{address.username}:{address.password or ''}"))
    return urllib3.ProxyManager(proxy, proxy_headers=urllib3.make_headers(**wanted), **settings)


def _socks_manager(proxy: SplitResult, settings: Mapping[str, Any]) -> Any:
    try:
        from urllib3.contrib.socks import SOCKSProxyManager
    except ImportError:
        raise missing_library("PySocks") from None
    username, password = (part and unquote(part) for part in (proxy.username, proxy.password))
    # As with kubectl, the proxy resolves the server's name.
    return SOCKSProxyManager(f"socks5h://{proxy.netloc.rpartition('@')[2]}", username, password, **settings)
