"""Kubelets against the API server and the target."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from ...._releases.skew import allowed_skew
from ...api import CONTROL_PLANE, CURRENT, FAIL, FOREVER, INFRASTRUCTURES, KUBERNETES, NODES, OPENSHIFT3, OPENSHIFT4
from ...api import POST, PRE, WARN, Area, Cluster, Code, Effect, Events, Every, Examined, Finding, Fix, Gap, Json
from ...api import Moment, NotApplicable, NotCarried, Note, Observe, Ref, Run, Status, Version, by_hand, cluster_check
from ...api import condition_is, is_control_plane, is_virtual, is_windows, kubelet_version, kubernetes_series, listed
from ...api import name_of, shell
from ...common.openshift.topology import is_hosted, is_rhel_worker, rhel_upgrade
from ...common.target.going_on import UPGRADE_EVIDENCE, upgrade_nodes
from ...common.target.versions import assumption, severity
from .servers import (
    EMULATING,
    EMULATION_TOO_OLD,
    SERVER_NEEDS,
    SERVERS_APART,
    api_servers,
    emulated_version,
    server_skew,
)

# More nodes than this with one fault make one finding.
MOST_SINGLE_NODES = 5


TOO_OLD = Code(
    "too_old",
    "A kubelet is further behind the API server than is supported.",
    severity=[FAIL],
    fix="Upgrade the node.",
)
TOO_NEW = Code(
    "too_new",
    "A kubelet is newer than the API server, which is not supported.",
    severity=[FAIL],
    fix="Upgrade the control plane to the kubelet's minor, or install the older kubelet again.",
)
TOO_OLD_FOR_TARGET = Code(
    "too_old_for_target",
    "A kubelet would be too far behind the API server of the target.",
    severity=[FAIL, WARN],
    fix="Upgrade the node before the control plane moves on, or choose a nearer target.",
)
LEFT_BEHIND = Code(
    "left_behind",
    "A node has not been upgraded. It only warns where no upgrade was asked for.",
    explained_by=[
        Effect.NOT_RESTARTED,
        Effect.NODE_STUCK,
        Every(Effect.NODE_DOWN),
        Effect.POOL_BEHIND,
        Effect.UPGRADE_UNFINISHED,
    ],
    unfinished=True,
    area=Area.PROGRESS,
    severity=[FAIL, WARN],
    fix="Upgrade the node, with the tool that installed the cluster.",
)


@dataclass(frozen=True)
class Skew:
    code: Code
    status: Status
    # Follows "The kubelet on NODE is VERSION, ".
    problem: str
    upgrade_to: str
    # Where no upgrade of the node is the fix.
    advice: str = ""
    # The master to upgrade, where it is its API server that lags.
    master: str = ""


@cluster_check(
    codes=[TOO_OLD, TOO_NEW, TOO_OLD_FOR_TARGET, LEFT_BEHIND, SERVERS_APART, EMULATING, EMULATION_TOO_OLD],
    area=Area.NODES,
    needs=[NODES],
    part_is_enough=[INFRASTRUCTURES, *SERVER_NEEDS, *UPGRADE_EVIDENCE],
    moments=[Moment.AFTER_NODE],
)
def version_skew(cluster: Cluster, run: Run) -> Events:
    """Kubelets and the control plane are within the supported distance of the API server, now and at the target.
    After an upgrade, every node in scope has reached the target."""
    nodes = [node for node in cluster.objects(NODES) if not is_virtual(node)]
    if not nodes and cluster.covers(NODES, ""):
        if run.node:
            raise NotCarried(f"There is no Node named {run.node}.", shell(f"{cluster.cli} get nodes"))
        raise NotApplicable("The cluster has no nodes.")
    yield Examined(len(nodes))
    emulated = None
    if cluster.platform == KUBERNETES and not run.node:
        emulated = emulated_version(cluster)
        yield from server_skew(cluster, run, emulated)
    servers = api_servers(cluster) if cluster.platform == KUBERNETES else {}
    skewed: dict[tuple[Skew, Version], list[Json]] = defaultdict(list)
    for node in nodes:
        if (kubelet := kubelet_version(node)) and (skew := _skew(cluster, run, node, kubelet, emulated, servers)):
            skewed[skew, kubelet].append(node)
    for (skew, kubelet), found in skewed.items():
        for group in [[node] for node in found] if len(found) <= MOST_SINGLE_NODES else [found]:
            yield _finding(cluster, run, skew, kubelet, group)
    if silent := [name_of(node) for node in nodes if not kubelet_version(node)]:
        yield Gap(f"There is no kubelet version in the status of {listed(silent)}.", "Check that the kubelet runs.")
    if run.phase == POST and not run.node:
        yield from _progress(cluster, run, nodes)


def _skew(
    cluster: Cluster, run: Run, node: Json, kubelet: Version, emulated: Version | None, servers: Mapping[str, Version]
) -> Skew | None:
    # A master's kubelet uses the API server beside it. Any other may be given any of them.
    name = name_of(node)
    used = {name: servers[name]} if name in servers else {**servers, "": cluster.kubernetes_version}
    server = Version(1, max(version.minor for version in used.values()))
    master = min(used, key=lambda one: used[one].minor)
    if master and kubelet.minor > used[master].minor:
        whose = "its own API server" if master == name else f"the API server on {master}"
        return Skew(
            TOO_NEW, FAIL, f"which is newer than {whose}, at {used[master]}, and not supported", "", master=master
        )
    target = Version(*kubernetes_series(run.target)) if run.target else server
    if cluster.platform == OPENSHIFT3:
        # Nothing follows 3.11, and upgrade_path says so of a target that does.
        target = Version(1, min(target.minor, 11))
    # In a hook, a master that is not yet upgraded may be the one that answers.
    if kubelet.minor > (max(server.minor, target.minor) if run.node else server.minor):
        advice = "Upgrade the control plane to the kubelet's minor, or reinstall the node at the API server's."
        return Skew(TOO_NEW, FAIL, f"which is newer than the API server's {server} and not supported", "", advice)
    if emulated and kubelet.minor > emulated.minor:
        problem = f"which is newer than the {emulated} that the API server emulates, and not supported"
        return Skew(TOO_NEW, FAIL, problem, "", "Raise or remove the control plane's --emulated-version.")
    if not _supported(cluster, server, kubelet):
        return Skew(TOO_OLD, FAIL, f"too far behind the API server's {server} to be supported", str(server))
    if run.phase == PRE and not _supported(cluster, target, kubelet):
        problem = f"which an API server at {target} does not support. Upgrade it before the control plane gets there"
        return Skew(TOO_OLD_FOR_TARGET, severity(run), problem, str(server) if kubelet.minor < server.minor else "")
    if run.phase == POST and _is_due(cluster, run, node) and (goal := _goal(cluster, run)).is_after(kubelet):
        if run.target and _upgrade_was_asked_for(run):
            named = goal if run.target.major == goal.major else f"{goal}, the Kubernetes of {run.target}"
            return Skew(LEFT_BEHIND, FAIL, f"but the upgrade was to bring it to {named}", str(goal))
        return Skew(LEFT_BEHIND, WARN, f"behind the API server's {goal} but still supported", str(goal))
    return None


def _supported(cluster: Cluster, server: Version, kubelet: Version) -> bool:
    behind = server.minor - kubelet.minor
    if behind <= allowed_skew(cluster.platform, server.minor, kubelet.minor):
        return True
    # The node pools of a hosted control plane are updated on their own, and may trail further.
    return behind <= allowed_skew(KUBERNETES, server.minor, kubelet.minor) and is_hosted(cluster)


def _upgrade_was_asked_for(run: Run) -> bool:
    return run.target is not None and run.target_origin != CURRENT


def _goal(cluster: Cluster, run: Run) -> Version:
    """The kubelet version that a finished upgrade leaves. OpenShift's patch numbers say nothing of it."""
    if run.target is None or not _upgrade_was_asked_for(run):
        return Version(*cluster.kubernetes_version.series)
    return Version(*kubernetes_series(run.target), run.target.patch if cluster.platform == KUBERNETES else None)


def _is_due(cluster: Cluster, run: Run, node: Json) -> bool:
    if run.node:
        # openshift-ansible runs a master's hooks before it upgrades that master's kubelet.
        return not (cluster.platform == OPENSHIFT3 and is_control_plane(node))
    return run.scope != CONTROL_PLANE or is_control_plane(node)


def _progress(cluster: Cluster, run: Run, nodes: list[Json]) -> Events:
    due = [node for node in nodes if _is_due(cluster, run, node)]
    if len(due) < len(nodes):
        yield Note("Workers may be behind the target, since the scope is control_plane.")
    if any(map(kubelet_version, due)):
        goal = _goal(cluster, run)
        updated = sum(not goal.is_after(version) for version in filter(None, map(kubelet_version, due)))
        ready = sum(condition_is(node, "Ready") for node in due)
        rollout = {"subject": f"Kubelets at {goal}", "desired": len(due), "updated": updated, "ready": ready}
        yield Observe({"rollouts": [rollout]})


def _finding(cluster: Cluster, run: Run, skew: Skew, kubelet: Version, nodes: list[Json]) -> Finding:
    names = sorted(map(name_of, nodes))
    subject = Ref.node(names[0]) if len(names) == 1 else Ref("Kubelet", name=str(kubelet))
    message = f"The kubelet on {listed(names)} is {kubelet}, {skew.problem}."
    message += assumption(run) if skew.code == TOO_OLD_FOR_TARGET else ""
    details = {"nodes": names, "count": len(names), "kubelet": str(kubelet)}
    # Until the control plane has arrived, cluster_version decides whether to wait.
    their_turn = run.node or not _goal(cluster, run).is_after(cluster.kubernetes_version)
    patience = FOREVER if run.phase == POST and skew.status == FAIL and their_turn else 0
    return Finding(
        skew.code,
        status=skew.status,
        subject=subject,
        message=message,
        fix=by_hand(skew.advice) or _upgrade(cluster, skew, nodes),
        details=details,
        patience=patience,
        depends_on=Ref.nodes(names),
    )


def _upgrade(cluster: Cluster, skew: Skew, nodes: list[Json]) -> Fix:
    if skew.master:
        first = by_hand(f"Upgrade the control plane on {skew.master}.")
        return first + upgrade_nodes(cluster, [skew.master], control_plane=True)
    if not skew.upgrade_to:
        return by_hand("Choose a nearer target, and upgrade the nodes after each step.")
    if is_hosted(cluster):
        return by_hand(
            "Update the node pool, on the management cluster or through the service that hosts this cluster."
        )
    windows = sorted(name_of(node) for node in nodes if is_windows(node))
    if windows and (cluster.platform == OPENSHIFT4 or cluster.installer.runs_kubeadm):
        linux = [node for node in nodes if not is_windows(node)]
        return (_upgrade(cluster, skew, linux) if linux else Fix()) + _upgrade_windows(cluster, skew, windows)
    if cluster.platform == OPENSHIFT4:
        rhel = sorted(name_of(node) for node in nodes if is_rhel_worker(node))
        pools = shell("oc get machineconfigpools", purpose="Look for a pool that is paused, degraded or updating.")
        return (pools if len(rhel) < len(nodes) else Fix()) + (rhel_upgrade(rhel) if rhel else Fix())
    fix = upgrade_nodes(cluster, list(map(name_of, nodes)), control_plane=any(map(is_control_plane, nodes)))
    if cluster.platform == OPENSHIFT3:
        return fix
    return by_hand(f"The kubelet is to be {skew.upgrade_to}.") + fix


def _upgrade_windows(cluster: Cluster, skew: Skew, names: list[str]) -> Fix:
    if cluster.platform == OPENSHIFT4:
        return by_hand(
            f"The Windows Machine Config Operator upgrades {listed(names)}: update it, and see that it runs."
        )
    return by_hand(
        f"Drain {listed(names)}, one at a time. There, in PowerShell, replace kubeadm.exe with that of "
        f"{skew.upgrade_to} and run kubeadm upgrade node. Run Stop-Service kubelet, replace kubelet.exe, and run "
        "Restart-Service kubelet. If kube-proxy is a service there, do the same for it. Then uncordon the node."
    )
