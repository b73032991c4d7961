"""The CoreDNS that kubeadm installs.

From kubernetes/CoreDNS-k8s_version.md in coredns/deployment and, from 1.33, `kubeadm config images list`.
"""

from __future__ import annotations

from .._model.versions import Version

KNOWN_THROUGH = (1, 34)

# By the first minor of which every patch has at least this release.
_SINCE = {
    23: Version(1, 8, 6),
    25: Version(1, 9, 3),
    27: Version(1, 10, 1),
    29: Version(1, 11, 1),
    32: Version(1, 11, 3),
    33: Version(1, 12, 0),
    34: Version(1, 12, 1),
}

# From plugin.cfg in coredns/coredns. `import` is the parser's own.
PLUGINS = [
    "acl",
    "any",
    "auto",
    "autopath",
    "azure",
    "bind",
    "bufsize",
    "cache",
    "cancel",
    "chaos",
    "clouddns",
    "debug",
    "dns64",
    "dnslkg",
    "dnssec",
    "dnstap",
    "erratic",
    "errors",
    "etcd",
    "file",
    "forward",
    "geoip",
    "grpc",
    "grpc_server",
    "header",
    "health",
    "hosts",
    "https",
    "https3",
    "import",
    "k8s_external",
    "kubernetes",
    "loadbalance",
    "local",
    "log",
    "loop",
    "metadata",
    "minimal",
    "multisocket",
    "nomad",
    "nsid",
    "on",
    "pprof",
    "prometheus",
    "proxyproto",
    "quic",
    "ready",
    "reload",
    "rewrite",
    "root",
    "route53",
    "secondary",
    "shed",
    "sign",
    "siit",
    "template",
    "timeouts",
    "tls",
    "trace",
    "transfer",
    "tsig",
    "view",
    "whoami",
]
# Each with its successor.
REMOVED_PLUGINS = {"proxy": "forward", "federation": ""}


def oldest_coredns(minor: int) -> Version | None:
    """Past the table, its last row still holds as a floor."""
    return next((version for since, version in reversed(_SINCE.items()) if since <= minor), None)
