"""The check node_name."""

from __future__ import annotations

import contextlib
import re
from dataclasses import asdict, dataclass, replace

from ..._evidence.installers.openshift import HOSTNAME_OVERRIDE, NODE_DIR, NODE_SYSCONFIGS, unit_of
from ..api import FAIL, NODE, NODES, OPENSHIFT3, PRE, WARN, Cluster, ClusterObserver, Code, Effect, Events, Examined
from ..api import Finding, Fix, Host, Json, NotApplicable, NotCarried, Note, Observe, Observed, Place, Ref, Run, Status
from ..api import Unreadable, back_up, bounded, by_hand, command, condition_is, dig, host_check, name_of, probes
from ..api import put_back, risk, shell, verify, way_back
from ..common.openshift.openshift_ansible import (
    is_310_or_later,
    is_before_310,
    is_its_inventory,
    node_sysconfig,
    refusal_status,
    require_release,
)
from ..common.target.versions import assumption
from .node_config.chain import BOOTSTRAP_CONFIG
from .node_config.file import NODE_CONFIG, parse_node_config

WILL_DIFFER = Code(
    "will_differ",
    "openshift-ansible will look for the host's Node under another name than it has.",
    severity=[FAIL, WARN],
    fix="Give the host its Node's name, or set the variable that the finding names for it in the inventory.",
)
DIFFERS = Code(
    "differs",
    "The kubelet goes by another name than its Node, so it cannot join, or has joined as a second Node.",
    effects=[Effect.WRONG_NODE_NAME],
    severity=[FAIL],
    fix="Give the host its Node's name again, restart the node's service, and approve its request.",
)

_OLD_OVERRIDE, _FULL_NAME = "openshift_hostname", "full host name"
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
    # The variable by which the inventory can name the Node.
    variable: str = _OVERRIDE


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


def _probes(run: Run) -> list[str]:
    files = [probes.read(path) for path in (*_CONFIGS, *NODE_SYSCONFIGS, HOSTNAME_OVERRIDE)]
    if run.phase != PRE or is_310_or_later(run.target):
        return files
    return [*files, f"if ug_has {NODE_DIR}; then {probes.run(_FULL_NAME, 'hostname', 'hostname -f', 10)}\nfi"]


@host_check(
    codes=[WILL_DIFFER, DIFFERS],
    platforms=[OPENSHIFT3],
    roles=[NODE],
    probes=_probes,
    observer=ClusterObserver(_collect, uses=[NODES]),
    compare=_compare,
    remember=True,
)
def node_name(host: Host, run: Run) -> Events:
    """The host goes by the name of its Node. For openshift-ansible, only the host name or a variable decides that."""
    if run.phase == PRE and not is_before_310(run.target):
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
    if is_before_310(run.target):
        return _for_old_upgrader(host, configured)
    status = refusal_status(run, certain=is_its_inventory(host))
    return replace(_named(host, override, _OVERRIDE, status, configured), assumption=assumption(run))


def _for_old_upgrader(host: Host, configured: str) -> _Name:
    """It only warns: a cloud's metadata, or a fact that an earlier run left on the host, may give the right name."""
    name, origin = str(host.inventory.variable(_OLD_OVERRIDE) or ""), _OLD_OVERRIDE
    if not name:
        origin = _HOST_NAME
        with contextlib.suppress(NotCarried, Unreadable):
            output = host.output(_FULL_NAME)
            if output.status == 0 and not re.match(r"localhost|.*localdomain$", output.text):
                name = output.text.strip()
    return replace(_named(host, name, origin, WARN, configured), variable=_OLD_OVERRIDE)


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
        "sees that, or looks in vain for a Node of that name. nodeName in node-config.yaml does not count for it."
    )
    fix = by_hand(f"Set {own.variable}={node} for this host in the inventory.")
    if own.origin != own.variable:
        fix = _rename(node, f"Either set {own.variable}={node} for this host in the inventory, or rename the host:")
    return _finding(WILL_DIFFER, host, own, node, message + own.assumption, fix)


def _differs(host: str, own: _Name, node: str, registered: bool) -> Finding:
    message = f"The kubelet goes by {own.origin}, which is {own.name}, but its Node is {node}. "
    if own.origin == _HOST_NAME:
        rename = _rename(node)
    else:
        rename = by_hand(f"Set {_OVERRIDE}={node} in the inventory too.")
        rename += _write_override(node, exists=own.origin == HOSTNAME_OVERRIDE)
        rename += by_hand(f"Correct nodeName too, wherever a file in {NODE_DIR} sets it.")
    if registered:
        message += "It has joined as a second Node, and the first will stay NotReady."
        choice = by_hand(
            f"To keep the new name, move the labels over and delete the Node {node}. To go back, drain and "
            f"delete the Node {own.name}, and on the host:"
        )
        certificates, kubeconfig = f"{NODE_DIR}/certificates", f"{NODE_DIR}/node.kubeconfig"
        forget = f"{back_up(certificates)} && {back_up(kubeconfig)} && rm -r {certificates} {kubeconfig}"
        fix = risk("The pods of a Node that is deleted go with it.") + choice + rename + shell(forget, on=Place.HOST)
    else:
        message += "The upgrade approves no certificate for that name, so the node cannot join."
        fix = by_hand(f"Do not approve the request of {own.name}.") + rename
    fix += shell(command("systemctl", "restart", own.service), on=Place.HOST)
    fix += shell(
        "oc get csr", purpose=f"Find the Pending request of {node}, and give it to oc adm certificate approve."
    )
    fix += verify(shell(command("oc", "get", "node", node)))
    return replace(_finding(DIFFERS, host, own, node, message, fix), affects=Ref.nodes([node, own.name, host]))


def _finding(code: Code, host: str, own: _Name, node: str, message: str, fix: Fix) -> Finding:
    subject, details = Ref.on_host(host, "hostname"), {"node": node, "name": own.name}
    return Finding(code, status=own.status, subject=subject, message=message, fix=fix, details=details, host=host)


def _write_override(name: str, exists: bool) -> Fix:
    write, undo = f"{command('echo', name)} > {HOSTNAME_OVERRIDE}", f"rm {HOSTNAME_OVERRIDE}"
    if exists:
        write, undo = f"{back_up(HOSTNAME_OVERRIDE)} && {write}", put_back(HOSTNAME_OVERRIDE)
    return shell(write, on=Place.HOST) + way_back(shell(undo, on=Place.HOST))


def _rename(name: str, purpose: str = "") -> Fix:
    return shell(command("hostnamectl", "set-hostname", name), on=Place.HOST, purpose=purpose)
