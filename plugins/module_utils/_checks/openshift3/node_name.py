"""The check node_name."""

from __future__ import annotations

import contextlib
from dataclasses import asdict, dataclass, replace

from ..._evidence.installers.openshift import HOSTNAME_OVERRIDE, NODE_DIR, NODE_SYSCONFIGS, unit_of
from ..api import FAIL, NODE, NODES, OPENSHIFT3, PRE, Cluster, ClusterObserver, Code, Effect, Events, Examined, Finding
from ..api import Fix, Host, Json, NotApplicable, Note, Observe, Observed, Place, Ref, Run, Status, Unreadable, bounded
from ..api import by_hand, command, condition_is, dig, host_check, name_of, probes, shell
from ..common.openshift.openshift_ansible import is_its_inventory, node_sysconfig, refusal_status, require_release
from ..common.target.versions import assumption
from .node_config.chain import BOOTSTRAP_CONFIG
from .node_config.file import NODE_CONFIG, parse_node_config

WILL_DIFFER = Code("will_differ", "openshift-ansible will look for the host's Node under another name than it has.")
DIFFERS = Code("differs", "The kubelet goes by another name than its Node.", effects=[Effect.WRONG_NODE_NAME])

_OVERRIDE, _HOST_NAME = "openshift_kubelet_name_override", "the host name"
_CONFIGS = (f"{NODE_DIR}/{NODE_CONFIG}", f"{NODE_DIR}/{BOOTSTRAP_CONFIG}")


@dataclass(frozen=True)
class _Name:
    """What a host is called: before the upgrade by the upgrader, afterwards by its kubelet."""

    name: str
    # Where that comes from.
    origin: str
    status: Status
    service: str
    # nodeName, as it was before the upgrade.
    was: str
    # A sentence for its finding, if nobody named the target.
    assumption: str = ""


def _collect(cluster: Cluster, run: Run) -> Json | None:
    """Whether each Node is Ready."""
    # node_health reports Nodes that cannot be read.
    with contextlib.suppress(Unreadable):
        if cluster.cli == "oc":
            return {name_of(node): condition_is(node, "Ready") for node in cluster.objects(NODES)}
    return None


def _compare(observed: Observed) -> Events:
    ready = observed.cluster or {}
    names = {host: _Name(**seen) for host, seen in observed.hosts.items()}
    unclaimed = ready.keys() - {own.name for own in names.values()}
    for host, own in names.items():
        matched = observed.node_of.get(host)
        if observed.phase == PRE:
            if not own.was and own.name not in ready and matched in unclaimed:
                yield _will_differ(host, own, str(matched))
        elif not ready and own.was not in ("", own.name):
            yield _differs(host, own, own.was, registered=False)
        else:
            # Once its request is approved the host has a new Node, and the old one is left behind.
            known_as = {matched, own.was, host.lower(), own.name.partition(".")[0]}
            for node in sorted(unclaimed):
                if not ready[node] and (node in known_as or node.partition(".")[0] == own.name):
                    yield _differs(host, own, node, registered=own.name in ready)
                    break


@host_check(
    codes=[WILL_DIFFER, DIFFERS],
    platforms=[OPENSHIFT3],
    roles=[NODE],
    probes=lambda run: [probes.read(path) for path in (*_CONFIGS, *NODE_SYSCONFIGS, HOSTNAME_OVERRIDE)],
    observer=ClusterObserver(_collect, uses=[NODES]),
    compare=_compare,
    remember=True,
)
def node_name(host: Host, run: Run) -> Events:
    """The host goes by the name of its Node. From 3.10 nothing but the host name, or an override, decides that."""
    if run.phase == PRE:
        require_release(run)
    config = _config(host)
    configured = bounded(dig(config, "nodeName", ""), 253).lower()
    own = _for_upgrader(host, run, configured) if run.phase == PRE else _for_kubelet(host, run, config, configured)
    yield Examined(1)
    if not own.name or (own.name.startswith("localhost") and not host.running):
        yield Note("The files do not show the host's name.")
        return
    if run.phase == PRE and own.was not in ("", own.name):
        yield replace(_will_differ(host.name, own, own.was), host=None)
    yield Observe(asdict(own))


def _config(host: Host) -> Json:
    """The file that the kubelet uses. node_config reports one that is damaged."""
    path = next((path for path in _CONFIGS if host.file(path)), _CONFIGS[0])
    try:
        return parse_node_config(host.file(path) or b"", path)
    except Unreadable:
        return {}


def _named(host: Host, name: str, origin: str, status: Status, was: str) -> _Name:
    service = unit_of(node_sysconfig(host))
    return _Name(bounded(name or host.hostname, 253).lower(), origin if name else _HOST_NAME, status, service, was)


def _for_upgrader(host: Host, run: Run, configured: str) -> _Name:
    override = str(host.inventory.variable(_OVERRIDE) or "")
    if not override and host.inventory.variable("openshift_cloudprovider_kind") == "gce":
        raise NotApplicable("On GCE the Node is named after the instance.")
    status = refusal_status(run, certain=is_its_inventory(host))
    return replace(_named(host, override, _OVERRIDE, status, configured), assumption=assumption(run))


def _for_kubelet(host: Host, run: Run, config: Json, configured: str) -> _Name:
    arguments = dig(config, "kubeletArguments", {})
    if any(arguments.get("cloud-provider") or ()) or arguments.get("hostname-override"):
        raise NotApplicable("The cloud provider, or an argument of the kubelet, names this Node.")
    override = (host.text(HOSTNAME_OVERRIDE) or "").strip()
    origin = HOSTNAME_OVERRIDE if override else "nodeName"
    return _named(host, override or configured, origin, FAIL, dig(run.before, "was", ""))


def _will_differ(host: str, own: _Name, node: str) -> Finding:
    message = (
        f"The Node is {node}, but openshift-ansible goes by {own.origin}, which is {own.name}. It stops when it "
        "sees that, or waits in vain for a Node of that name: from 3.10, nodeName no longer names the Node."
    )
    fix = by_hand(f"Set {_OVERRIDE}={node} for this host in the inventory.")
    if own.origin != _OVERRIDE:
        fix = _rename(node, f"Either set {_OVERRIDE}={node} for this host in the inventory, or rename the host:")
    return _finding(WILL_DIFFER, host, own, node, message + own.assumption, fix)


def _differs(host: str, own: _Name, node: str, registered: bool) -> Finding:
    message = f"The kubelet goes by {own.origin}, which is {own.name}, but its Node is {node}. "
    if own.origin == _HOST_NAME:
        rename = _rename(node)
    else:
        rename = by_hand(f"Set {_OVERRIDE}={node} in the inventory too.")
        rename += shell(f"{command('echo', node)} > {HOSTNAME_OVERRIDE}", on=Place.HOST)
        rename += by_hand(f"Correct nodeName too, wherever a file in {NODE_DIR} sets it.")
    if registered:
        message += "It has joined as a second Node, and the first will stay NotReady."
        choice = by_hand(
            f"To keep the new name, move the labels over and delete the Node {node}. To go back, drain and "
            f"delete the Node {own.name}, and on the host:"
        )
        forget = f"mv {NODE_DIR}/certificates {NODE_DIR}/certificates.old && rm {NODE_DIR}/node.kubeconfig"
        fix = choice + rename + shell(forget, on=Place.HOST)
    else:
        message += "The upgrade approves no certificate for that name, so the node cannot join."
        fix = by_hand(f"Do not approve the request of {own.name}.") + rename
    fix += shell(command("systemctl", "restart", own.service), on=Place.HOST) + by_hand(
        f"Then approve the request of {node}."
    )
    return replace(_finding(DIFFERS, host, own, node, message, fix), affects=Ref.nodes([node, own.name, host]))


def _finding(code: Code, host: str, own: _Name, node: str, message: str, fix: Fix) -> Finding:
    subject, details = Ref.on_host(host, "hostname"), {"node": node, "name": own.name}
    return Finding(code, status=own.status, subject=subject, message=message, fix=fix, details=details, host=host)


def _rename(name: str, purpose: str = "") -> Fix:
    return shell(command("hostnamectl", "set-hostname", name), on=Place.HOST, purpose=purpose)
