"""The files in a host's folder of static pods."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from ...._evidence.script import MAX_FILE_BYTES
from ...._formats.config_files import parse_config
from ...api import DIRECTORY, Host, Installer, dig, entries, probes
from .configuration import ConfigFile

# Like the kubelet, the pattern leaves out hidden files.
MANIFESTS_PROBE = f"ug_has /etc/origin /etc/machine-config-daemon || {probes.read_matching(Installer.manifests, '*')}"


def manifest_files(host: Host) -> Iterator[ConfigFile]:
    """Each with its Pod, or with why the kubelet makes no pod of it."""
    for path in host.children(host.installer.manifests):
        if posixpath.dirname(path) != host.installer.manifests or host.state(path) == DIRECTORY:
            continue
        if len(host.answer.data.get(("file", path), b"")) > MAX_FILE_BYTES:
            yield ConfigFile(path, {}, "is too large for a manifest")
        elif (content := host.file(path)) is not None:
            yield _parse(path, content)


def _parse(path: str, content: bytes) -> ConfigFile:
    document, problem = parse_config(content.decode("utf-8-sig", "replace"))
    if dig(document, "kind") == "Pod" and dig(document, "apiVersion") and entries(document, "spec.containers"):
        return ConfigFile(path, document)
    return ConfigFile(path, {}, problem or "is not a Pod with an apiVersion and containers")
