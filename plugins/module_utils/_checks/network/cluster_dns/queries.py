"""The queries that a node sends to the cluster's DNS, and their replies.

Hosts are checked before the cluster is read, so the addresses come from the node: the Service's from the kubelet's
settings, and the pods' from kube-proxy's rules.
"""

from __future__ import annotations

import re

from ...api import Host, Run, probes, shell_file
from ...common.hosts.basics import seconds_for
from ..node_facts import prologue

SERVICE, POD = "cluster_dns service ", "cluster_dns pod "
NOERROR, REFUSED = "NOERROR", "REFUSED"
_RESPONSE_CODES = {"0": NOERROR, "2": "SERVFAIL", "3": "NXDOMAIN", "5": REFUSED}

# Some clouds give pods their metadata service as the nameserver, and that we never call.
IS_CLOUD_SERVICE = (
    "is_cloud_service() { case $1 in 169.254.169.*|168.63.129.16|100.100.*|fd00:ec2:*|fd20:ce:*) ;; *) false;; esac; }"
)


def query_probes(run: Run) -> list[str]:
    block = probes.block(
        prologue(),
        IS_CLOUD_SERVICE,
        shell_file(__file__, "queries.sh"),
        T=seconds_for(run),
        BASH_QUERY=shell_file(__file__, "query_without_dig.sh"),
        ENDPOINTS=shell_file(__file__, "dns_pods.sh"),
    )
    return [block]


def replies(host: Host, kind: str) -> dict[str, str | None]:
    """By address, the response code of the Service or of each pod. None where no reply came."""
    return {probe.removeprefix(kind): _response_code(host.output(probe).text) for probe in host.commands(kind)}


def _response_code(text: str) -> str | None:
    found = re.search(r"status: (\w+)", text)
    return _RESPONSE_CODES.get(found[1], found[1]) if found else None


def cni_plugins(host: Host) -> set[str]:
    """The plugins, and the bridges, that the node's CNI configuration names."""
    return set(host.sent("cni plugins").get("", "").split())
