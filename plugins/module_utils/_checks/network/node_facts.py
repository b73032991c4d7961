"""What a node's own files say about the pod network."""

from __future__ import annotations

from ..._evidence.script import compact
from ..api import Host, NotApplicable

_SIGNS_OF_PODS = "/var/lib/kubelet/pods /run/containerd /run/crio /var/lib/origin/openshift.local.volumes/pods"
# Flags first, since they override the configuration.
_KUBELET_FILES = (
    "/etc/default/kubelet /etc/sysconfig/kubelet /var/lib/kubelet/kubeadm-flags.env /etc/kubernetes/kubelet.env "
    "/var/lib/kubelet/config.yaml /etc/kubernetes/kubelet-config.yaml /etc/kubernetes/kubelet/config.json "
    "/etc/kubernetes/kubelet/kubelet-config.json"
)
# Starts a probe's block: it ends the block on a host without pods, and sets DNS and DOMAIN as the kubelet has them.
# Without its punctuation, a setting is a name and then a value, in a flag, in YAML and in JSON.
PROLOGUE = compact(rf"""
ug_has {_SIGNS_OF_PODS} || exit
ug_say runs yes pods
words=$(for f in {_KUBELET_FILES}; do ! ug_open kubelet_dns $f || grep -v "^ *#" "$P"; done |
  tr "\042\047[],=\r\n" "        ")
setting() {{ echo "$words" | grep -oE "(--$1|$2 *:) +(- +)?($3)" | sed -n "1s/.* //p"; }}
DNS=$(setting cluster-dns clusterDNS "([0-9]+\.){{3}}[0-9]+|[0-9a-f]*:[0-9a-f:]+")
DOMAIN=$(setting cluster-domain clusterDomain "[A-Za-z0-9][A-Za-z0-9.-]*[A-Za-z0-9]")
""")


def require_pods(host: Host) -> None:
    if not host.said("runs").get("pods"):
        raise NotApplicable("The host shows no sign of running pods.")
