"""The files in a host's folder of static pods."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass

from ...._evidence.script import MAX_FILE_BYTES
from ...._formats.config_files import parse_config
from ...api import DIRECTORY, Host, Json, dig, entries, probes
from .manifests import FOLDER

# Like the kubelet, the pattern leaves out hidden files.
MANIFESTS_PROBE = f"ug_has /etc/origin /etc/machine-config-daemon || {probes.read_matching(FOLDER, '*')}"


@dataclass(frozen=True)
class ManifestFile:
    path: str
    pod: Json
    # Why the kubelet makes no pod of it.
    problem: str = ""


def manifest_files(host: Host) -> Iterator[ManifestFile]:
    for path in host.children(FOLDER):
        if posixpath.dirname(path) != FOLDER or host.state(path) == DIRECTORY:
            continue
        if len(host.answer.data.get(("file", path), b"")) > MAX_FILE_BYTES:
            yield ManifestFile(path, {}, "is too large for a manifest")
        elif (content := host.file(path)) is not None:
            yield _parse(path, content)


def _parse(path: str, content: bytes) -> ManifestFile:
    document, problem = parse_config(content.decode("utf-8-sig", "replace"))
    if dig(document, "kind") == "Pod" and dig(document, "apiVersion") and entries(document, "spec.containers"):
        return ManifestFile(path, document)
    return ManifestFile(path, {}, problem or "is not a Pod with an apiVersion and containers")
