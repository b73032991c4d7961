"""Nodes that are not Ready, under pressure or cordoned."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..._formats.scheduling import taints_of
from ..api import CONTROL_PLANE, FAIL, FOREVER, NODES, OPENSHIFT3, OPENSHIFT4, POST, WARN, Area, Cluster, Code, Effect
from ..api import Events, Examined, Finding, Fix, Json, Moment, NotApplicable, Note, Part, Ref, Run, Status
from ..api import admin_command, annotations_of, by_hand, cluster_check, command, condition, condition_is, dig, duration
from ..api import entries, excerpt_ends, is_control_plane, is_cordoned, is_leaving, is_virtual, kubelet_version
from ..api import labels_of, listed, name_of, sentence, shell, verify
from ..common.explanation.parts import explain_part
from ..common.logs.quote import quote_line
from ..common.node_findings import node_finding
from ..common.openshift.pools import STUCK_STATES
from ..common.pods.components import platform_of
from ..common.signatures.signature import Program, Speaker

_MACHINE_CONFIG = "machineconfiguration.openshift.io/"
_UNINITIALIZED = "node.cloudprovider.kubernetes.io/uninitialized"
_UNSCHEDULABLE = "node.kubernetes.io/unschedulable"
_OF_NETWORK = re.compile(r"network|cni", re.IGNORECASE)
_PRESSURES = ("DiskPressure", "MemoryPressure", "PIDPressure", "OutOfDisk")
# The kubelet keeps a pressure condition for five minutes after its cause has gone.
PRESSURE_PATIENCE = 360
# An autoscaler's new node registers first, and is Ready once its network plugin has started.
JOINING_SECONDS = 300


NODE_NOT_READY = Code(
    "not_ready",
    "The node is not Ready. Before an upgrade, one that is still joining only warns.",
    effects=[Effect.NODE_DOWN],
    explained_by=[
        Effect.WRONG_NODE_NAME,
        Effect.CERTIFICATE_REFUSED,
        Effect.CANNOT_START,
        Effect.COMPONENT_DOWN,
        Effect.PATH_BLOCKED,
        Effect.NETWORK_DOWN,
        Effect.NODE_STUCK,
    ],
    severity=[FAIL, WARN],
    fix="Get the node's machine, its kubelet and its network plugin running. With the node in the inventory, the "
    "host's checks say which is at fault.",
)
NETWORK_UNAVAILABLE = Code(
    "network_unavailable",
    "The node's network is not set up, so its pods reach nothing.",
    effects=[Effect.NODE_DOWN],
    explained_by=[Effect.CANNOT_START, Effect.NETWORK_DOWN],
    severity=[FAIL],
    fix="Get the network plugin's pod on that node running.",
)
PRESSURE = Code(
    "pressure",
    "The node is short of disk, memory or process ids, so it evicts pods.",
    explained_by=[Effect.RESOURCE_SHORT],
    severity=[FAIL],
    fix="Free what it is short of. The condition ends five minutes later.",
)
CORDONED = Code(
    "cordoned",
    "A person or an upgrade tool cordoned the node. After an upgrade, it fails if no node is left to take pods.",
    effects=[Effect.NODE_CORDONED],
    explained_by=[Effect.NODE_STUCK],
    severity=[FAIL, WARN],
    fix="Unless someone is working on the node, uncordon it.",
)
CORDONED_FOR_UPDATE = Code(
    "cordoned_for_update",
    "The machine-config operator cordoned the node, and has not finished with it.",
    effects=[Effect.NODE_CORDONED],
    explained_by=[Effect.NODE_STUCK, Effect.POOL_BEHIND],
    unfinished=True,
    under_way=True,
    area=Area.PROGRESS,
    severity=[FAIL, WARN],
    fix="Do not uncordon it. Wait for the operator, or mend what its daemon on that node complains of.",
)
UNINITIALIZED = Code(
    "uninitialized",
    "No cloud controller manager has set the node up, so it takes no pods.",
    severity=[FAIL],
    fix="Install the cloud's controller manager, or get it running.",
)
NO_ADDRESS = Code(
    "no_address",
    "The node reports no IP address, so logs and exec may fail there.",
    severity=[WARN],
    fix="Get the cloud's controller manager running, or give the kubelet --node-ip.",
)
NOT_FOUND = Code(
    "not_found",
    "The one node that was to be checked is not in the cluster.",
    severity=[FAIL],
    fix="Correct the node's name. A Node that was deleted registers again when its kubelet restarts.",
)


@cluster_check(
    codes=[
        NODE_NOT_READY,
        NETWORK_UNAVAILABLE,
        PRESSURE,
        CORDONED,
        CORDONED_FOR_UPDATE,
        UNINITIALIZED,
        NO_ADDRESS,
        NOT_FOUND,
    ],
    area=Area.NODES,
    needs=[NODES],
    moments=[Moment.BEFORE_DRAIN, Moment.DRAINED, Moment.AFTER_NODE],
)
def node_health(cluster: Cluster, run: Run) -> Events:
    """Every node is Ready, free of pressure and schedulable."""
    nodes = cluster.objects(NODES)
    has_none = not nodes and cluster.covers(NODES, "")
    if has_none and run.node:
        purpose = "Compare the name. A deleted node registers again when its kubelet starts."
        message, fix = "The cluster has no such node.", shell(f"{cluster.cli} get nodes", purpose=purpose)
        yield Finding(NOT_FOUND, status=FAIL, subject=Ref.node(run.node), message=message, fix=fix, patience=120)
    elif has_none:
        raise NotApplicable("There are no nodes.")
    leaving = {name_of(node) for node in nodes if is_leaving(node)}
    if leaving:
        yield Note(f"Being removed from the cluster, so not judged: {listed(sorted(leaving))}.")
    yield Examined(len(nodes) - len(leaving))
    is_closed = _is_closed(cluster, run, [node for node in nodes if name_of(node) not in leaving])
    for node in nodes:
        if name_of(node) not in leaving:
            yield from _conditions(cluster, run, node)
            if is_cordoned(node) and not run.node and not _is_unschedulable_by_design(cluster, node):
                yield _cordon(cluster, run, node, is_closed)


def _is_closed(cluster: Cluster, run: Run, nodes: Sequence[Json]) -> bool:
    """Whether an upgrade has left no node that takes ordinary pods."""
    takers = [node for node in nodes if not (is_control_plane(node) and _repels_pods(node))]
    # To `diagnose`, the only worker may just be having its turn.
    is_late = run.phase == POST and len(takers) > (1 if run.diagnosing else 0)
    return is_late and all(map(is_cordoned, takers)) and cluster.covers(NODES, "")


def _repels_pods(node: Json) -> bool:
    return any(taint.effect != "PreferNoSchedule" and taint.key != _UNSCHEDULABLE for taint in taints_of(node))


def _conditions(cluster: Cluster, run: Run, node: Json) -> Iterator[Finding]:
    describe = command(cluster.cli, "describe", "node", name_of(node))
    if not condition_is(node, "Ready"):
        # The other conditions of a node that is down are as old as its last report.
        yield _not_ready(cluster, run, node, describe)
        return
    if condition_is(node, "NetworkUnavailable"):
        message = "The node's network is not set up, so its pods reach nothing. "
        message += _status_quote(node, "NetworkUnavailable")
        fix = shell(describe, purpose="Look at the network plugin's pod on this node.")
        yield _down(node, _finding(node, NETWORK_UNAVAILABLE, FAIL, message, fix, FOREVER), for_network=True)
    if pressures := [kind for kind in _PRESSURES if condition_is(node, kind)]:
        message = f"The node reports {listed(pressures)}, so it evicts pods. {_status_quote(node, pressures[0])}"
        fix = shell(describe) + by_hand("Free what it is short of; for disk, start with unused images and logs.")
        yield _finding(node, PRESSURE, FAIL, message, fix, PRESSURE_PATIENCE)
    if (cluster.age(dig(node, "metadata.creationTimestamp")) or 0) > JOINING_SECONDS:
        yield from _without_its_cloud(node)


def _without_its_cloud(node: Json) -> Iterator[Finding]:
    """A kubelet with --cloud-provider=external leaves both the taint and the addresses to the cloud's controller."""
    fix = by_hand("Install the cloud's controller manager, or get it running.")
    kinds = {dig(address, "type", "") for address in entries(node, "status.addresses")}
    if any(taint.key == _UNINITIALIZED for taint in taints_of(node)):
        message = f"The node still has the taint {_UNINITIALIZED}, so it takes no pods: no cloud controller set it up."
        yield replace(_finding(node, UNINITIALIZED, FAIL, message, fix, FOREVER), shared_fault="cloud")
    elif kinds and not kinds & {"InternalIP", "ExternalIP"} and not is_virtual(node) and not _is_a_copy(node):
        message = "The node has no InternalIP, so its host-network pods have no address, and logs and exec may fail."
        fix += by_hand("Without one, give the kubelet --node-ip.")
        yield replace(_finding(node, NO_ADDRESS, WARN, message, fix), shared_fault="cloud")


def _is_a_copy(node: Json) -> bool:
    """vcluster shows its host cluster's Nodes without their addresses."""
    return any(key.startswith("vcluster.loft.sh/") for key in (*annotations_of(node), *labels_of(node)))


def _not_ready(cluster: Cluster, run: Run, node: Json, describe: str) -> Finding:
    ready = condition(node, "Ready")
    age = cluster.age(ready.get("lastTransitionTime"))
    message = f"The node has not been Ready for {duration(age)}." if age and age >= 1 else "The node is not Ready."
    joined = cluster.age(dig(node, "metadata.creationTimestamp"))
    joining = joined is not None and joined < JOINING_SECONDS
    if joining:
        message += " It has only just joined the cluster."
    elif _is_updating(node):
        message += " The machine-config operator is updating it, which includes a reboot."
    message += f" {_status_quote(node, 'Ready')}" if ready else " Its kubelet has never reported."
    quote = quote_line(dig(ready, "message", ""), Program.NODE, source="")
    speaker = Speaker(cluster.installer.on(is_control_plane(node)), cluster.cli, Part.KUBELET)
    name, since = name_of(node), dig(ready, "lastTransitionTime", "")
    look = shell(describe) + speaker.installer.read_kubelet_log(name)
    explanation = explain_part(Ref.node(name), message, quote, speaker, machine=name, look=look, since=since)
    # Afterwards, new nodes that never become Ready are how an upgrade by replacement fails.
    status = WARN if joining and run.phase != POST else FAIL
    finding = _finding(node, NODE_NOT_READY, status, explanation.message, explanation.fix, FOREVER)
    finding = replace(finding, details={**finding.details, **explanation.details}, depends_on=explanation.needs)
    return _down(node, finding, for_network=_OF_NETWORK.search(_status_quote(node, "Ready")) is not None)


def _down(node: Json, finding: Finding, for_network: bool) -> Finding:
    """Nodes that give one reason have one fault. A node that has only gone silent gives none."""
    name, status = name_of(node), _status_quote(node, "Ready")
    if for_network:
        # Its kubelet works well enough to say so.
        needs = {Ref.part(Part.NETWORK_PLUGIN, name), Ref.part(Part.NODE_CONFIG, name)}
    else:
        needs = {*(finding.depends_on or ()), Ref.part(Part.RUNTIME, name), Ref.part(Part.CERTIFICATES, name)}
    depends_on = {Ref.node(name), *needs}
    reported = re.sub(r"\d+", "", status.replace(name, "")) if condition_is(node, "Ready", "False") else ""
    shared = "no network" if for_network else reported
    return replace(finding, affects={Ref.part(Part.READY_NODES)}, depends_on=depends_on, shared_fault=shared)


def _cordon(cluster: Cluster, run: Run, node: Json, is_closed: bool) -> Finding:
    name = name_of(node)
    if not _is_updating(node):
        who = ", and not by the machine-config operator" if platform_of(cluster) == OPENSHIFT4 else ""
        message = f"The node is cordoned{who}. It takes no pods, which leaves less room for draining the others."
        fix = shell(admin_command(cluster.cli, "uncordon", name), purpose="Unless someone is working on it:")
        fix += verify(shell(command(cluster.cli, "get", "node", name)))
        if is_closed:
            message = f"The node is cordoned{who}. No node is left that takes ordinary pods, so none can start."
            return replace(_finding(node, CORDONED, FAIL, message, fix, FOREVER), shared_fault="every worker")
        finding = _finding(node, CORDONED, WARN, message, fix)
        # A tainted node, such as a master, is missed only by the pods that it would take.
        own = {taint.key for taint in taints_of(node) if not taint.key.startswith("node.kubernetes.io/")}
        return replace(finding, affects={Ref("Taint", name=key) for key in ("", *own)}) if own else finding
    state = _machine_config(node, "state")
    stuck = state in STUCK_STATES
    outcome = f"its update is {state}, so it stays cordoned" if stuck else "is still updating it"
    message = f"The machine-config operator cordoned the node, and {outcome}."
    pods = ("-n", "openshift-machine-config-operator", "--field-selector", f"spec.nodeName={name}")
    fix = by_hand("Do not uncordon it: the operator does that when it is done.")
    fix += shell(command("oc", "get", "pods", *pods), purpose="Its daemon's log shows how far it is.")
    due = run.phase == POST and (run.scope != CONTROL_PLANE or is_control_plane(node))
    patience = FOREVER if due else 0
    return _finding(node, CORDONED_FOR_UPDATE, FAIL if due or stuck else WARN, message, fix, patience)


def _is_updating(node: Json) -> bool:
    return (
        _machine_config(node, "currentConfig") != _machine_config(node, "desiredConfig")
        or _machine_config(node, "state") == "Working"
        or _machine_config(node, "desiredDrain").startswith("drain-")
        or _machine_config(node, "desiredDrain") != _machine_config(node, "lastAppliedDrain")
    )


def _is_unschedulable_by_design(cluster: Cluster, node: Json) -> bool:
    """Before 3.9, the installer left masters unschedulable, and gave them no role label."""
    version = kubelet_version(node)
    old = version is not None and version.series < (1, 9) and platform_of(cluster) == OPENSHIFT3
    return old and (is_control_plane(node) or not any("node-role" in key for key in dig(node, "metadata.labels", {})))


def _machine_config(node: Json, key: str) -> str:
    return annotations_of(node).get(_MACHINE_CONFIG + key, "")


def _status_quote(node: Json, kind: str) -> str:
    entry = condition(node, kind)
    words = dig(entry, "message", "") or dig(entry, "reason", "")
    return sentence(f"Its status says: {excerpt_ends(words)}") if words else ""


def _finding(node: Json, code: Code, status: Status, message: str, fix: Fix, patience: float = 0) -> Finding:
    finding = node_finding(code, status, name_of(node), message.strip(), fix)
    affects = {Ref.part(Part.SCHEDULABLE_NODES)} if Effect.NODE_CORDONED in code.effects else set()
    return replace(finding, patience=patience, affects=affects, depends_on={finding.subject})
