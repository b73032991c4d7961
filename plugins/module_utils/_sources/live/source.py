"""The live API as a source: known paths, as raw JSON, in pages."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from ..._evidence.needs import Document, Kind
from ..._evidence.source import LIVE, Coverage
from ..._formats.objects import Json, dig, entries
from ..._model.errors import NotCarried, Unreadable
from .client import Client, json_body, text_body
from .discovery import Discovery
from .kubeconfig import Login
from .pages import Page
from .refusals import Refused
from .transport import Response

T = TypeVar("T")
PAGE_SIZE = 500
LIST_ATTEMPTS = 5
LOG_LINES, LOG_BYTES, LOG_SECONDS = 1000, 2048 * 1024, 10


class LiveSource:
    layout = LIVE

    def __init__(self, login: Login, options: Mapping[str, Any], environ: Mapping[str, str]) -> None:
        self.client = Client(login, options, environ)
        self.name = self.client.server
        self._discovery = Discovery(self.client)
        self._groups: Json = {}

    def begin_pass(self) -> None:
        """Forget what an earlier pass learnt: the server may have come back, as another version."""
        self.client.begin_pass()
        self._discovery, self._groups = Discovery(self.client), {}

    def now(self) -> datetime:
        return self.client.now()

    def platform_hint(self) -> str | None:
        return None

    def objects(self, kind: Kind[T]) -> list[T]:
        kind = kind if kind.plural else self._discovery.resolve(kind)
        for api_version in kind.api_versions:
            try:
                return self._list(kind, api_version)
            except Refused as refusal:
                if refusal.status not in (403, 404):
                    raise
                if self._is_served(kind, api_version):
                    if refusal.status == 403:
                        raise
                    return self._list(kind, api_version)
        return []

    def coverage(self, kind: Kind[T]) -> Coverage:
        return Coverage()

    def document(self, document: Document) -> str:
        if document.path is None:
            raise NotCarried(f"The API does not serve {document.title}.", "Run this check on a must-gather.")
        read = _version_body if document.path.startswith("/version") else text_body
        try:
            return self.client.get(document.path, document.title, read, document.answers)
        except Refused as refusal:
            if refusal.status in document.absent:
                raise NotCarried(f"This server does not serve {document.title}.") from None
            raise

    def log_tail(self, namespace: str, pod: str, container: str, previous: bool) -> str:
        query = {"container": container, "tailLines": LOG_LINES, "limitBytes": LOG_BYTES, "timestamps": "true"}
        return self._log(namespace, pod, query | ({"previous": "true"} if previous else {}))

    def log_byte(self, namespace: str, pod: str, container: str) -> str:
        return self._log(namespace, pod, {"container": container, "limitBytes": 1})

    def kubelet_page(self, node: str, page: str) -> str:
        path = f"/api/v1/nodes/{quote(node, safe='')}/proxy/{page}"
        return self.client.get_briefly(path, f"a kubelet's /{page}", LOG_SECONDS)

    def route_document(self, host: str, path: str, extra_ca: str) -> str:
        client = self.client.through_route(host, extra_ca)
        if client is None:
            raise NotCarried(f"{host} takes only a token, and this login has none.", "Log in with oc login.")
        try:
            return client.get(path, path.partition("?")[0], text_body)
        finally:
            client.close()

    def dry_run(self, pod: Json) -> str:
        return self.client.dry_run(f"/api/v1/namespaces/{quote(dig(pod, 'metadata.namespace'), safe='')}/pods", pod)

    def paths(self, pattern: str) -> list[str]:
        return []

    def lines(self, path: str) -> Iterator[str]:
        raise NotCarried("A live cluster has no files.")

    def text(self, path: str) -> str:
        raise NotCarried("A live cluster has no files.")

    def close(self) -> None:
        self.client.close()

    def _log(self, namespace: str, pod: str, query: Mapping[str, object]) -> str:
        path = f"/api/v1/namespaces/{quote(namespace, safe='')}/pods/{quote(pod, safe='')}/log?{urlencode(query)}"
        # A log comes from the pod's node, which may be the very thing that is down.
        return self.client.get_briefly(path, "a log", LOG_SECONDS)

    def _list(self, kind: Kind[T], api_version: str) -> list[T]:
        for _attempt in range(LIST_ATTEMPTS):
            try:
                return [kind.parse(item) for item in self._items(kind, api_version)]
            except Refused as refusal:
                if refusal.status != 410:
                    raise
        raise Unreadable(
            f"The list of {kind.title} expired (410 Gone) before its end, {LIST_ATTEMPTS} times over.",
            "Run the checks again when the API server is less busy.",
            transient=True,
        )

    def _items(self, kind: Kind[Any], api_version: str) -> Iterator[Json]:
        for page in self._pages(kind, api_version):
            for item in page.objects(kind.title):
                item["kind"], item["apiVersion"] = kind.kind, api_version.removeprefix("oapi/")
                yield item

    def _pages(self, kind: Kind[Any], api_version: str) -> Iterator[Page]:
        """The server makes the next page while the caller works through this one."""
        within = f"/namespaces/{quote(kind.namespace, safe='')}" if kind.namespace and kind.namespaced else ""
        path = f"{_prefix(api_version)}{within}/{kind.plural}"
        fields = ",".join(filter(None, (kind.name and f"metadata.name={kind.name}", kind.field_selector)))
        query = {"limit": PAGE_SIZE, "labelSelector": kind.label_selector, "fieldSelector": fields}

        def fetch(token: str) -> Page:
            given = {name: value for name, value in {**query, "continue": token}.items() if value}
            return self.client.get(f"{path}?{urlencode(given)}", kind.title, Page)

        page = fetch("")
        with ThreadPoolExecutor(1) as ahead:
            while page.token:
                following = ahead.submit(fetch, page.token)
                yield page
                page = following.result()
        yield page

    def _is_served(self, kind: Kind[Any], api_version: str) -> bool:
        """A 404 may be a load balancer's, and a kind that does not exist is denied too, so the server is asked."""
        if not api_version.startswith(("v1", "oapi/")):
            groups = self._groups = self._groups or self.client.get("/apis", "its list of APIs", _listing("groups"))
            versions = [version for group in entries(groups, "groups") for version in entries(group, "versions")]
            if not any(version.get("groupVersion") == api_version for version in versions):
                return False
        listing = self.client.get(_prefix(api_version), api_version, _listing("resources"))
        return any(resource.get("name") == kind.plural for resource in entries(listing, "resources"))


def _prefix(api_version: str) -> str:
    return {"v1": "/api/v1", "oapi/v1": "/oapi/v1"}.get(api_version, f"/apis/{api_version}")


def _listing(key: str) -> Callable[[Response], Json]:
    def read(response: Response) -> Json:
        body = json_body(response)
        if not isinstance(body, dict) or key not in body:
            raise ValueError(f"no {key}")
        return body

    return read


def _version_body(response: Response) -> str:
    return json.dumps(json_body(response))
