"""The kernel setting without which a node's pods are cut off, although all of them stay Ready."""

from __future__ import annotations

from ..api import FAIL, KUBERNETES, MASTER, NODE, OPENSHIFT3, Code, Effect, Events, Examined, Finding, Fix, Host, Moment
from ..api import NotCarried, Part, Place, Ref, Run, edit_file, host_check, listed, literal, probes, shell, shell_file
from ..common.hosts.repairs import keep_sysctl
from .node_facts import prologue, require_pods

OFF = Code(
    "off",
    "The node does not forward packets, so its pods reach no other node, although they stay Ready.",
    effects=[Effect.NETWORK_DOWN],
    severity=[FAIL],
    fix="Turn forwarding on with sysctl, and keep it on in /etc/sysctl.d.",
)
# Some network plugins turn it on as they start.
_PATIENCE = 60


@host_check(
    codes=[OFF],
    platforms=[KUBERNETES, OPENSHIFT3],
    roles=[MASTER, NODE],
    probes=lambda run: [probes.block(prologue(), shell_file(__file__, "host_forwarding.sh"))],
    moments=[Moment.AFTER_NODE],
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
    edits = (edit_file(file, f"s/^( *-?{literal(key)} *= *)0/\\11/", on=Place.HOST) for file in files)
    keep = sum(edits, Fix()) or shell(keep_sysctl(key, "1"), on=Place.HOST)
    return Finding(
        OFF,
        status=FAIL,
        subject=host.subject(key),
        message=message,
        fix=shell(f"sysctl -w {key}=1", on=Place.HOST, purpose="Turn it on, and keep it so after a reboot.") + keep,
        details={"files": files},
        patience=_PATIENCE,
        affects={Ref.node(host.name), Ref.part(Part.POD_NETWORK)},
    )
