"""node-config.yaml: whether it is a NodeConfig, which files it names, and a digest of what it says."""

from __future__ import annotations

import hashlib
import json
import posixpath
from collections.abc import Iterator
from typing import Any

from ...._formats.documents import decode_text, load_documents
from ...api import EMPTY, FILE, OTHER, Host, Json, Unreadable, bounded, dig, listed

NODE_CONFIG = "node-config.yaml"
# The settings that name a file without which the kubelet or the SDN pod does not start.
_FILE_SETTINGS = (
    "masterKubeConfig",
    "servingInfo.certFile",
    "servingInfo.keyFile",
    "servingInfo.clientCA",
    "dnsRecursiveResolvConf",
    "kubeletArguments.cloud-config",
    "kubeletArguments.bootstrap-kubeconfig",
)


def parse_node_config(content: bytes, name: str) -> Json:
    """As the node reads it: the first document alone, and no stray line. Raises Unreadable with the reason."""
    documents = load_documents(decode_text(content, name), name)[:1]
    config = next((document for document in documents if dig(document, "kind") == "NodeConfig"), None)
    if config is None:
        kinds = listed(bounded(kind, 60) for document in documents if (kind := dig(document, "kind", "")))
        raise Unreadable(f"{name} is not a NodeConfig: " + (f"its kind is {kinds}." if kinds else "it has no kind."))
    if config.get("apiVersion") != "v1":
        raise Unreadable(f"{name} is not a valid NodeConfig: its apiVersion is not v1.")
    arguments = config.get("kubeletArguments") or {}
    if not isinstance(arguments, dict):
        raise Unreadable(f"{name} is not a valid NodeConfig: kubeletArguments is not a mapping.")
    if bare := [bounded(key, 60) for key, value in arguments.items() if not isinstance(value, list | None)]:
        raise Unreadable(f"{name} is not a valid NodeConfig: in kubeletArguments, {listed(bare)} must be a list.")
    return config


def named_files(config: Json, folder: str) -> Iterator[tuple[str, str]]:
    """Each setting that names a file, with that file's path."""
    for setting in _FILE_SETTINGS:
        value = dig(config, setting)
        for name in value if isinstance(value, list) else [value]:
            if name and isinstance(name, str):
                yield setting, posixpath.join(folder, name)


def is_there(host: Host, path: str, folder: str) -> bool | None:
    """None for a path so odd that the host did not look at it."""
    if host.raw_state(path) is not None:
        state = host.state(path)
        # An empty cloud-config is what some providers are given.
        return state in (FILE, OTHER) or (state == EMPTY and path.endswith(".conf"))
    return path in host.children(folder) if posixpath.dirname(path) == folder else None


def digests(config: Json) -> dict[str, str]:
    """One for each top-level setting, so that two files can be compared, and told apart, wherever they were read."""
    return {key: digest(value) for key, value in config.items() if value is not None}


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
