"""The queries that a node sends to the cluster's DNS, and their replies.

Hosts are checked before the cluster is read, so the addresses come from the node: the Service's from the kubelet's
settings, and the pods' from kube-proxy's rules.
"""

from __future__ import annotations

import re

from ...._evidence.script import compact
from ...api import Host, Run, probes
from ...common.hosts.basics import seconds_for
from ..node_facts import PROLOGUE

SERVICE, POD = "cluster_dns service ", "cluster_dns pod "
NOERROR, REFUSED = "NOERROR", "REFUSED"
_RESPONSE_CODES = {"0": NOERROR, "2": "SERVFAIL", "3": "NXDOMAIN", "5": REFUSED}
# Enough for one of them to be on another node, and few enough for a large cluster.
_MOST_PODS = 3

# Some clouds give pods their metadata service as the nameserver, and that we never call.
IS_CLOUD_SERVICE = (
    "is_cloud_service() { case $1 in 169.254.169.*|168.63.129.16|100.100.*|fd00:ec2:*|fd20:ce:*) ;; *) false;; esac; }"
)

_DIG = 'dig +time=3 +tries=3 +noall +comments "@$1" "$2." A'
# Many nodes have no dig. The query is a header, the name's labels and "A, IN"; the reply's fourth byte holds its code.
# bash's own printf would end the datagram at the byte 10.
_BASH = compact(r"""
labels=; for label in ${2//./ }; do labels+=$(printf "\\\\%03o%s" ${#label} $label); done
for try in 1 2 3; do
  header=$({ env printf "ug\1\0\0\1\0\0\0\0\0\0$labels\0\0\1\0\1" >&0; timeout 3 od -An -tu1 -N4; } <>/dev/udp/$1/53)
  [ -z "$header" ] || { echo "status: $((${header##* } % 16))"; break; }
done
""")

# Prints ADDRESS:PORT for each pod behind the Service's address $1, in any mode of kube-proxy.
# The legacy iptables is run only if it is in use, since it would load modules.
_ENDPOINTS = compact(r"""
case $1 in *:*) family=ip6;; *) family=ip;; esac
follow() {
  tool=$1
  rules() { $tool -w 2 -t nat -S "$1"; }
  for service in $(rules KUBE-SERVICES | grep -F -- "-d $2/" | grep -e "-p udp" | grep -oE "KUBE-SVC-[A-Z0-9]+"); do
    for pod in $(rules $service | grep -oE "KUBE-SEP-[A-Z0-9]+" | head -n $3); do
      rules $pod | sed -n "s/.*--to-destination \([^ ]*\).*/\1/p"
    done
  done
}
{
  if ! grep -qx nat "$R/proc/net/${family}_tables_names"; then follow "xtables-nft-multi ${family}tables" $1 $2
  elif command -v xtables-legacy-multi >/dev/null; then follow "xtables-legacy-multi ${family}tables" $1 $2
  else follow ${family}tables $1 $2; fi
  chain=$(nft list map $family kube-proxy service-ips | grep -F " $1 . udp . 53 " | grep -oE "service-[^ ,]*/[^ ,]*")
  [ -z "$chain" ] || nft list chain $family kube-proxy "$chain" | grep -oE "__[0-9a-f.]+/53" | sed "s/__//; s,/,:,"
  [ $family = ip6 ] || awk -v service="$(printf %02X $(echo $1 | tr . " ")):0035" "
    \$1 != \"->\" { mine = \$1 == \"UDP\" && \$2 == service } mine && \$1 == \"->\" && \$4 > 0 { print \$2 }
  " "$R/proc/net/ip_vs" | sed "s/:/ 0x/; s/^\(..\)\(..\)\(..\)\(..\)/0x\1 0x\2 0x\3 0x\4/" |
    while read -r bytes; do printf "%d.%d.%d.%d:%d\n" $bytes; done
} 2>/dev/null
""")

_SHELL = compact(rf"""
[ -n "$DNS" ] || exit
ug_say cluster_dns "$DNS" address
if is_cloud_service "$DNS"; then ug_say cluster_dns yes cloud; exit; fi
name=kubernetes.default.svc.${{DOMAIN:-cluster.local}}
ug_say cluster_dns "$name" name
ask() {{
  if command -v dig >/dev/null; then ug_run "$1$2" dig $T "$DIG" "$2" "$name"
  else ug_run "$1$2" "bash od" $T "exec bash -c \"\$3\" bash \"\$@\"" "$2" "$name" "$BASH_QUERY"; fi
}}
ask "{SERVICE}" "$DNS"
[ -n "$LIVE" ] || exit
for pod in $(timeout 10 sh -c "$ENDPOINTS" sh "$DNS" {_MOST_PODS} 3>&- | tr -d "[]" |
  sed -n "s/^\([0-9a-f.:]*\):53$/\1/p" | head -n {_MOST_PODS}); do
  is_cloud_service "$pod" || ask "{POD}" "$pod"
done
for f in "$R"/etc/cni/net.d/*; do [ ! -f "$f" ] || head -c 65536 "$f"; done |
  grep -oE "\"(type|bridge)\" *: *\"[^\"]*" | sed "s/.*\"//" | ug_send output "cni plugins"
""")


def query_probes(run: Run) -> list[str]:
    settings = {"T": seconds_for(run), "DIG": _DIG, "BASH_QUERY": _BASH, "ENDPOINTS": _ENDPOINTS}
    return [probes.block(PROLOGUE, IS_CLOUD_SERVICE, _SHELL, **settings)]


def replies(host: Host, kind: str) -> dict[str, str | None]:
    """By address, the response code of the Service or of each pod. None where no reply came."""
    return {probe.removeprefix(kind): _response_code(host.output(probe).text) for probe in host.commands(kind)}


def _response_code(text: str) -> str | None:
    found = re.search(r"status: (\w+)", text)
    return _RESPONSE_CODES.get(found[1], found[1]) if found else None


def cni_plugins(host: Host) -> set[str]:
    """The plugins, and the bridges, that the node's CNI configuration names."""
    return set(host.sent("cni plugins").get("", "").split())
