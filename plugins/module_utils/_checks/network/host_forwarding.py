"""The kernel setting without which a node's pods are cut off, although all of them stay Ready."""

from __future__ import annotations

from ..._evidence.script import compact
from ..api import FAIL, KUBERNETES, MASTER, NODE, OPENSHIFT3, Code, Effect, Events, Examined, Finding, Host, NotCarried
from ..api import Part, Ref, Run, command, host_check, listed, probes
from .node_facts import PROLOGUE, require_pods

OFF = Code("off", "The node does not forward packets.", effects=[Effect.NETWORK_DOWN])
# Read last of the files in its folder, so it overrides them.
_OUR_FILE = "/etc/sysctl.d/zz-kubernetes-forwarding.conf"
# Some network plugins turn it on as they start.
_PATIENCE = 60

# IPv4 can be on for single interfaces, as OVN-Kubernetes and systemd-networkd set it.
_SHELL = compact(r"""
value() { v=; ug_path "/proc/sys/$1"; [ ! -f "$P" ] || read -r v <"$P"; }
case $DNS in
  *:*) key=net.ipv6.conf.all.forwarding; value net/ipv6/conf/all/forwarding; on=$v;;
  *) key=net.ipv4.ip_forward; value net/ipv4/ip_forward; on=$v
    ug_path /proc/net/route
    [ "$on" != 0 ] || for link in ovn-k8s-mp0 $(awk "\$2 == \"00000000\" { print \$1 }" "$P"); do
      value "net/ipv4/conf/$link/forwarding"; [ "$v" != 1 ] || on=1
    done;;
esac
[ -z "$on" ] || ug_say forwarding "$on" $key
[ "$on" != 0 ] || for f in "$R"/etc/sysctl.conf "$R"/etc/sysctl.d/*.conf; do
  [ -L "$f" ] || ! grep -qE "^ *-?$key *= *0" "$f" || ug_say forwarding_off_in - "${f#"$R"}"
done
""")


@host_check(
    codes=[OFF],
    platforms=[KUBERNETES, OPENSHIFT3],
    roles=[MASTER, NODE],
    probes=lambda run: [probes.block(PROLOGUE, _SHELL)],
)
def host_forwarding(host: Host, run: Run) -> Events:
    """Each node forwards the packets of its pods."""
    require_pods(host)
    if not host.said("forwarding"):
        raise NotCarried("The host's /proc/sys/net could not be read, so it is not known whether it forwards packets.")
    yield Examined(1)
    for key, value in host.said("forwarding").items():
        if value == "0":
            yield _off(host, key, sorted(host.said("forwarding_off_in")))


def _off(host: Host, key: str, files: list[str]) -> Finding:
    message = f"{key} is 0, so the node's pods reach no other node and no Service, although they stay Ready."
    if files:
        message += f" It is set so in {listed(files)}."
        keep = command("sed", "-i", "-E", f"s/^( *-?{key} *= *)0/\\11/", *files)
    else:
        keep = f"echo '{key} = 1' > {_OUR_FILE}"
    return Finding(
        OFF,
        status=FAIL,
        subject=host.subject(key),
        message=message,
        fix=f"sysctl -w {key}=1\n{keep}",
        details={"files": files},
        patience=_PATIENCE,
        affects={Ref.node(host.name), Ref.part(Part.POD_NETWORK)},
    )
