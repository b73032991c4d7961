"""Helm's stored revisions, cut down as they arrive. They hold the release's values, of which nothing is kept."""

from __future__ import annotations

import base64
import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from ...._formats.documents import load_documents
from ...._releases.api_removals import REMOVED_KINDS
from ...api import CONFIG_MAPS, SECRETS, Json, Unreadable, dig, entries, labels_of, name_of, namespace_of, number_in

# A Secret holds at most 1 MiB, and real releases shrink to about a tenth.
MAX_RELEASE_BYTES = 32 * 2**20
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
_SEPARATOR = re.compile(r"^---.*$", re.MULTILINE)
_REMOVED_VERSIONS = tuple({api_version for api_version, _kind in REMOVED_KINDS})


@dataclass(frozen=True)
class OldObject:
    """An object of a manifest whose API some release removes."""

    api_version: str
    kind: str
    name: str


@dataclass(frozen=True)
class Revision:
    namespace: str
    release: str
    number: int
    status: str
    created: str
    # None where it is redacted, damaged or too large.
    old_objects: tuple[OldObject, ...] | None
    # The versions of Kubernetes that its chart accepts.
    kube_version: str = ""


def _parse_revision(item: Json, in_secret: bool) -> Revision:
    labels, stored = labels_of(item), dig(item, "data.release", "")
    try:
        release = _decode(base64.b64decode(stored) if in_secret else stored)
        old_objects = tuple(_old_objects(dig(release, "manifest", "")))
    except (ValueError, zlib.error, RecursionError, Unreadable):
        release, old_objects = {}, None
    return Revision(
        namespace=namespace_of(item),
        release=labels.get("name") or name_of(item),
        number=number_in(labels.get("version", "")) or 0,
        status=labels.get("status", ""),
        created=dig(item, "metadata.creationTimestamp", ""),
        old_objects=old_objects,
        kube_version=dig(release, "chart.metadata.kubeVersion", "")[:1000],
    )


def _decode(encoded: str | bytes) -> Json:
    """Raises ValueError or zlib.error."""
    data = base64.b64decode(encoded)
    if data.startswith(b"\x1f\x8b"):
        # What is cut off at the limit is no JSON.
        data = zlib.decompressobj(_GZIP_WINDOW).decompress(data, MAX_RELEASE_BYTES)
    release = json.loads(data)
    if not isinstance(release, dict):
        raise ValueError("not a release")
    return release


def _old_objects(manifest: str) -> Iterator[OldObject]:
    """Most of a manifest is not worth parsing."""
    for text in _SEPARATOR.split(manifest):
        if any(api_version in text for api_version in _REMOVED_VERSIONS):
            for document in load_documents(text, "A release's manifest"):
                for item in (document, *entries(document, "items")):
                    api_version, kind = dig(item, "apiVersion", ""), dig(item, "kind", "")
                    if (api_version, kind) in REMOVED_KINDS:
                        yield OldObject(api_version, kind, name_of(item)[:253])


# Superseded revisions keep old APIs for ever, and Helm does not read them.
_IN_USE = "owner=helm,status!=superseded"
IN_SECRETS = SECRETS.view(partial(_parse_revision, in_secret=True)).where(label_selector=_IN_USE)
# With HELM_DRIVER=configmap. They are as secret there.
IN_CONFIG_MAPS = CONFIG_MAPS.view(partial(_parse_revision, in_secret=False)).where(
    label_selector=_IN_USE, enabled_by=SECRETS.enabled_by
)
