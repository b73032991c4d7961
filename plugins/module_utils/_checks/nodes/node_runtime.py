"""Whether each node's container runtime and kernel will do for the target, from what the Node reports."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..._releases import nodes as needs
from ..api import CONTROL_PLANE, FAIL, KUBERNETES, NODES, WARN, Advice, Area, Cluster, Code, Effect, Events, Examined
from ..api import Finding, Fix, Json, Moment, Part, Ref, Run, annotations_of, by_hand, cluster_check, command
from ..api import condition_is, dig, excerpt, is_control_plane, is_leaving, is_virtual, kubelet_version, listed, name_of
from ..api import shell
from ..common.target.forecasts import minor_ahead
from ..common.target.versions import assumption, severity

_EFFECTS = [Effect.SETTING_REFUSED, Effect.CANNOT_START]
DOCKERSHIM = Code(
    "dockershim",
    "The kubelet reaches Docker through dockershim, which 1.24 removed.",
    _EFFECTS,
    severity=[FAIL, WARN],
    fix="Move the node to containerd or CRI-O, or install cri-dockerd, and point the kubelet at its socket.",
)
RUNTIME_TOO_OLD = Code(
    "runtime_too_old",
    "The container runtime lacks the version of the interface that the kubelet needs, so the kubelet cannot start.",
    _EFFECTS,
    severity=[FAIL, WARN],
    fix="Upgrade the runtime before the kubelet.",
)
KERNEL_TOO_OLD = Code(
    "kernel_too_old",
    "The target's kubeadm refuses the node's kernel.",
    severity=[FAIL, WARN],
    fix="Move to a newer kernel. If your vendor maintains this one, have kubeadm pass over its check "
    "SystemVerification.",
)
WRONG_SOCKET = Code(
    "wrong_socket",
    "kubeadm has the socket of another runtime on record for the node, and pulls its images through that.",
    severity=[WARN],
    fix="Set the Node's annotation to the socket that the kubelet uses.",
)
DOCKER = Ref("Runtime", name="docker")

_SOCKET = "kubeadm.alpha.kubernetes.io/cri-socket"
_USUAL_SOCKETS = {"containerd": "unix:///run/containerd/containerd.sock", "cri-o": "unix:///var/run/crio/crio.sock"}


@dataclass(frozen=True)
class _Obstacle:
    """What stands in the way of a node's next kubelet or kubeadm."""

    code: Code
    subject: Ref
    # What follows the nodes' names.
    problem: str
    fix: Fix
    certain: bool = field(compare=False)
    # What the Nodes' annotation should say.
    socket: str = ""


@cluster_check(
    codes=[DOCKERSHIM, RUNTIME_TOO_OLD, KERNEL_TOO_OLD, WRONG_SOCKET],
    area=Area.NODES,
    platforms=(KUBERNETES,),
    needs=[NODES],
    moments=[Moment.AFTER_NODE],
)
def node_runtime(cluster: Cluster, run: Run) -> Events:
    """Each node's container runtime and kernel will do for the target's kubelet and kubeadm."""
    nodes = [node for node in cluster.objects(NODES) if not is_virtual(node) and not is_leaving(node)]
    yield Examined(len(nodes))
    ahead: dict[_Obstacle, list[str]] = defaultdict(list)
    down: dict[_Obstacle, list[str]] = defaultdict(list)
    for node in nodes:
        # A kubelet that cannot start leaves its old version on the Node, so the control plane's is the better guess.
        if not condition_is(node, "Ready") and (obstacle := _runtime(cluster, node, cluster.kubernetes_version.minor)):
            down[obstacle].append(name_of(node))
        elif run.scope != CONTROL_PLANE or is_control_plane(node):
            for obstacle in _obstacles(cluster, node, minor_ahead(run)):
                ahead[obstacle].append(name_of(node))
    for obstacle in ahead | down:
        names = sorted([*down.get(obstacle, ()), *ahead.get(obstacle, ())])
        status = FAIL if obstacle in down else severity(run) if obstacle.certain else WARN
        message = f"On {listed(names)}, {obstacle.problem}{'' if obstacle in down else assumption(run)}"
        yield Finding(
            obstacle.code,
            status=status,
            subject=obstacle.subject,
            message=message,
            fix=obstacle.fix + _annotate(names, obstacle.socket),
            details={"nodes": names, "count": len(names)},
            affects=Ref.parts(Part.KUBELET, down.get(obstacle, ())),
            depends_on=Ref.nodes(names),
        )
    if cluster.installer.reads_stored_config:
        yield from _advice(nodes, minor_ahead(run))


def _advice(nodes: Sequence[Json], minor: int) -> Events:
    runtimes = {_runtime_of(node) for node in nodes}
    if minor >= needs.WANTS_CONTAINERD_2 and any(name == "containerd" and (1,) < one < (2,) for name, one in runtimes):
        yield Advice(f"Some nodes run containerd 1.x. For Kubernetes 1.{minor}, its makers recommend 2.x.")
    if any(name == "cri-o" and (1,) < one < (1, minor) for name, one in runtimes):
        yield Advice(f"CRI-O follows Kubernetes' minor: upgrade it to 1.{minor} along with each kubelet.")


def _runtime_of(node: Json) -> tuple[str, tuple[int, ...]]:
    name, _, version = dig(node, "status.nodeInfo.containerRuntimeVersion", "").partition("://")
    return name, _series(version)


def _obstacles(cluster: Cluster, node: Json, minor: int) -> Iterator[_Obstacle]:
    version = kubelet_version(node)
    # A runtime that the node's kubelet works with needs no table.
    proven = version and _runtime(cluster, node, version.minor)
    if not proven and not cluster.installer.brings_runtime and (obstacle := _runtime(cluster, node, minor)):
        yield obstacle
    if cluster.installer.runs_kubeadm:
        yield from _kernel(cluster, node, minor)
    if cluster.installer.reads_stored_config and minor:
        yield from _socket(node)


def _socket(node: Json) -> Iterator[_Obstacle]:
    """Who moves a node to another runtime often leaves the annotation behind, and only kubeadm reads it."""
    name, _version = _runtime_of(node)
    usual, recorded = _USUAL_SOCKETS.get(name), annotations_of(node).get(_SOCKET, "")
    others = ("docker", *(socket.rpartition("/")[2] for socket in _USUAL_SOCKETS.values() if socket != usual))
    if usual and any(other in recorded.rpartition("/")[2] for other in others):
        problem = (
            f"the runtime is {name}, but the annotation {_SOCKET} says {excerpt(recorded, 100)}. kubeadm upgrade "
            "pulls its images through that socket, and stops if nothing answers."
        )
        yield _Obstacle(WRONG_SOCKET, Ref("Runtime", name=name), problem, Fix(), certain=False, socket=usual)


def _annotate(nodes: Sequence[str], socket: str) -> Fix:
    annotate = command("kubectl", "annotate", "node", *nodes, "--overwrite", f"{_SOCKET}={socket}")
    return shell(
        socket and annotate, purpose="This is the runtime's usual socket. Use the kubelet's, if it has another."
    )


def _runtime(cluster: Cluster, node: Json, minor: int) -> _Obstacle | None:
    name, series = _runtime_of(node)
    installer, kubelet = cluster.installer, kubelet_version(node)
    in_place = not installer.replaces_nodes
    socket = annotations_of(node).get(_SOCKET, "")
    had_shim = kubelet is not None and kubelet.minor < needs.NO_DOCKERSHIM and "cri-docker" not in socket
    if name == "docker" and had_shim and minor >= needs.NO_DOCKERSHIM:
        problem = "the kubelet reaches Docker through dockershim. From 1.24 it has none, and cannot start."
        advice = "Move each node to containerd or CRI-O, or install cri-dockerd, and point the kubelet at its socket."
        if installer.reads_stored_config:
            advice += f" That goes in kubeadm-flags.env and in the Node's annotation {_SOCKET}."
        if not in_place:
            advice = "Use a node image with containerd, and see that no pod needs Docker's socket."
        return _Obstacle(DOCKERSHIM, DOCKER, problem, by_hand(advice), certain=in_place and "dockershim" in socket)
    first = needs.FIRST_WITH_CRI_V1.get(name)
    if first and series and series < first and minor >= needs.CRI_V1_ONLY:
        have, want = ("{}.{}".format(*one) for one in (series, first))
        problem = f"{name} is {have}. From 1.26 the kubelet needs CRI v1, and cannot start below {name} {want}."
        fix = installer.upgrade_runtime(name, want)
        certain = in_place and not installer.writes_from_inventory
        return _Obstacle(RUNTIME_TOO_OLD, Ref("Runtime", name=f"{name}-{have}"), problem, fix, certain)
    return None


def _kernel(cluster: Cluster, node: Json, minor: int) -> Iterator[_Obstacle]:
    series, commands = _series(dig(node, "status.nodeInfo.kernelVersion", "")), needs.REFUSE_OLD_KERNELS.get(minor)
    if commands and series and series < needs.OLDEST_KERNEL:
        have, want = ("{}.{}".format(*one) for one in (series, needs.OLDEST_KERNEL))
        advice = "Move to a newer kernel. If your vendor maintains this one, as for RHEL 8, "
        advice += f"{cluster.installer.ignore_preflight('SystemVerification')}."
        problem = f"the kernel is {have}. kubeadm 1.{minor} refuses to {listed(commands)} below {want}."
        certain = "upgrade" in commands and cluster.installer.reads_stored_config
        yield _Obstacle(KERNEL_TOO_OLD, Ref("Kernel", name=have), problem, by_hand(advice), certain)


def _series(text: str) -> tuple[int, ...]:
    match = re.match(r"v?(\d{1,4})\.(\d{1,4})", text)
    return (int(match[1]), int(match[2])) if match else ()
