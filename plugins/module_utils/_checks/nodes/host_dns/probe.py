"""Which names a host is asked to resolve, and its answers."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ...._evidence.script import compact
from ...api import GROUPS, MASTER, Host, Run, probes
from ...common.hosts.basics import seconds_for
from ...common.openshift import etcd_discovery as discovery

# Why a name is asked for. `public` names are for clients, and `guess` is an etcd-N that may not be meant to exist.
GIVEN, API, PUBLIC, OWN, TARGET, GUESS = "given", "api", "public", "own", "target", "guess"
_KUBECONFIGS = (
    "/etc/kubernetes/kubelet.conf /etc/kubernetes/admin.conf /etc/kubernetes/kubeconfig /var/lib/kubelet/kubeconfig "
    "/etc/origin/master/admin.kubeconfig /etc/origin/node/node.kubeconfig /etc/origin/node/bootstrap.kubeconfig"
)
# With systemd-resolved every host has the same stub, and this file has the real nameservers.
_BEHIND_STUB = "/run/systemd/resolve/resolv.conf"
# admin.kubeconfig also lists the public URL, and whatever `oc login` added, so only a file's sole server must resolve.
_SHELL = compact(rf"""
[ -n "$LIVE" ] || exit
[ -n "$N$D$MEMBER$INTERNAL" ] || ug_has /etc/origin /etc/kubernetes /etc/etcd /etc/etcd.env /etc/pivot || exit
ask() {{ kind=$1; shift; for n; do ug_run "dns $kind $n" getent $T "getent ahosts \"\$1\"" "$n"; done; }}
ask {GIVEN} $N
ask {API} $INTERNAL
ask {PUBLIC} $EXTERNAL
ask {OWN} "$(uname -n)"
for f in {_KUBECONFIGS} $(cd "$R/" && for f in etc/origin/node/system:node:*.kubeconfig; do echo "/$f"; done); do
  ug_open dns "$f" || continue
  set -- $(grep -v "^ *#" "$P" | grep -oE "server\"?: *.?https?://[A-Za-z0-9][A-Za-z0-9._-]*" |
    sed "s,.*//,," | sort -u)
  if [ $# = 1 ]; then ask {API} $1; else ask {PUBLIC} "$@"; fi
  case $1 in api-int.*) ask {PUBLIC} "api.${{1#api-int.}}";; esac
done
if ug_open resolver /etc/resolv.conf; then
  servers=$(grep "^nameserver" "$P")
  case $servers in *127.0.0.53) ! ug_open resolver {_BEHIND_STUB} || servers=$(grep "^nameserver" "$P");; esac
  echo "$servers" | ug_send output nameservers
fi
ug_domain dns
if [ -n "$D" ]; then
  ug_say domain "$D" dns
  ug_addresses dns
  ask {API} "api-int.$D"
  ask {PUBLIC} "api.$D"
  ug_run "dig SRV" dig $T "$DIG" "$D"
  for i in $NUMBERS; do ask {GUESS} "etcd-$i.$D"; done
  ask {TARGET} $(ug_targets)
fi
""")


def dns_probes(run: Run) -> list[str]:
    inventory = probes.inventory_of(run)

    def variable(name: str) -> str:
        value = str(inventory.variable(name) or "")
        return value if discovery.NAME.fullmatch(value) else ""

    block = probes.block(
        _SHELL,
        T=seconds_for(run),
        D=discovery.given_domain(run, "host_dns"),
        N=" ".join(discovery.checked_name(name, "names of host_dns") for name in run.options["names"]),
        MEMBER="1" if any(set(names) & set(inventory.groups) for names in GROUPS.values()) else "",
        INTERNAL=variable("openshift_master_cluster_hostname"),
        EXTERNAL=variable("openshift_master_cluster_public_hostname"),
        NUMBERS=" ".join(map(str, range(max(3, len(inventory.members(MASTER)))))),
    )
    return [discovery.FUNCTIONS, block]


@dataclass(frozen=True)
class Lookup:
    kind: str
    name: str
    addresses: list[str]


def lookup(host: Host, probe: str) -> Lookup:
    _, kind, name = probe.split(" ", 2)
    output = host.output(probe)
    return Lookup(kind, name.lower(), sorted(discovery.addresses_in(output.text)) if output.status == 0 else [])


def nameservers(host: Host) -> list[str]:
    return re.findall(r"^nameserver\s+([\w.:%-]{1,60})", host.sent("nameservers").get("", ""), re.MULTILINE)[:3]
