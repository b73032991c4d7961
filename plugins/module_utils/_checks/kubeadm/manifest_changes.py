"""What the control plane's manifests lost or gained in the upgrade."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypedDict

from ..._evidence.installers.detection import INSTALLERS
from ..._formats.arguments import Flag
from ..api import FAIL, KUBERNETES, POST, WARN, Advice, Area, Cluster, Code, Effect, Events, Examined, Finding
from ..api import Installer, Moment, NotApplicable, Note, Observe, Observed, Option, Ref, Run, by_hand, cluster_check
from ..api import dig, excerpt, listed
from ..common.settings.manifests import FOLDER, MIRROR_PODS, PARTS, StaticPod, mirror_pods, parts_on
from ..common.settings.refusals import refusals
from .additions import gravest_first, harm_of_losing, is_ignored, is_proxy

LOST = Code("lost", "A flag, mount or variable from before the upgrade is gone.", [Effect.WRONG_ENVIRONMENT])
PROXY_GAINED = Code(
    "proxy_gained", "A static pod has proxy variables that it did not have.", [Effect.WRONG_ENVIRONMENT, Effect.PROXIED]
)
IGNORE = {"ignore": Option(list, (), "Flags, variables and mount paths that were changed on purpose.")}

# Flags whose work a file can take over, by the flag that names the file.
_MOVES_INTO = {
    "--authentication-config": "--oidc-.*|--anonymous-auth",
    "--authorization-config": "--authorization-.*",
}


class _Pod(TypedDict):
    minor: int
    names: list[str]


class Manifests(TypedDict):
    """What the baseline keeps: names, and no values."""

    installer: str
    ignore: list[str]
    # By program, and then by node.
    pods: dict[str, dict[str, _Pod]]


def record(pods: Iterable[StaticPod], installer: Installer, run: Run) -> Manifests:
    found: dict[str, dict[str, _Pod]] = {}
    for pod in pods:
        if pod.settings.flags:
            names = sorted(excerpt(name, 120) for name in pod.additions)
            found.setdefault(pod.program, {})[pod.node] = {"minor": pod.minor, "names": names}
    return {"installer": type(installer).__name__, "ignore": list(run.options["ignore"]), "pods": found}


def changes(now: Manifests, before: object) -> Events:
    for program in now["pods"]:
        if earlier := dig(before, f"pods.{program}", {}):
            lost, gained = _differences(now, program, earlier)
            yield from _judge(
                next(one() for one in INSTALLERS if one.__name__ == now["installer"]), program, lost, gained
            )


def _compare(observed: Observed) -> Events:
    if observed.phase == POST and observed.cluster["pods"] and not dig(observed.cluster_before, "pods"):
        yield Note("There is no baseline of the control plane's manifests, so lost flags cannot be seen.")
    elif observed.phase == POST:
        yield from changes(observed.cluster, observed.cluster_before)


@cluster_check(
    codes=[LOST, PROXY_GAINED],
    area=Area.CONTROL_PLANE,
    platforms=(KUBERNETES,),
    options=IGNORE,
    uses=[MIRROR_PODS],
    platform_is_enough=[MIRROR_PODS],
    remember=True,
    compare=_compare,
    moments=[Moment.AFTER_MASTER],
)
def manifest_changes(cluster: Cluster, run: Run) -> Events:
    """The control plane's static pods have kept their flags, mounts and variables, and gained no proxy."""
    if not cluster.installer.runs_kubeadm:
        raise NotApplicable("kubeadm does not upgrade this cluster.")
    pods = mirror_pods(cluster)
    yield Examined(len(pods))
    yield Observe(record(pods, cluster.installer, run))


# The nodes on which each name changed.
_Changed = Mapping[str, Sequence[str]]


def _differences(now: Manifests, program: str, earlier: Mapping[str, _Pod]) -> tuple[_Changed, _Changed]:
    lost: dict[str, list[str]] = defaultdict(list)
    gained: dict[str, list[str]] = defaultdict(list)
    # A new node should have what all of the old ones had.
    common = set.intersection(*(set(pod["names"]) for pod in earlier.values()))
    for node, pod in now["pods"][program].items():
        had, has = set(earlier[node]["names"]) if node in earlier else common, set(pod["names"])
        for name in sorted(name for name in had ^ has if not is_ignored(name, now["ignore"])):
            if name in has:
                gained[name].append(node)
            elif not _had_to_go(name, program, pod["minor"], has):
                lost[name].append(node)
    return lost, gained


def _had_to_go(name: str, program: str, minor: int, has: Collection[str]) -> bool:
    flag, _, value = name.partition("=")
    if any(file in has and file != flag and re.fullmatch(moved, flag) for file, moved in _MOVES_INTO.items()):
        return True
    return bool(refusals(program, [Flag(flag, value)], minor))


def _judge(installer: Installer, program: str, lost: _Changed, gained: _Changed) -> Events:
    # Its templates change from release to release.
    if installer.writes_from_inventory:
        if churn := [name for name in lost if not (harm_of_losing(name) or is_proxy(name))]:
            yield Advice(f"{program} no longer has {listed(churn, 8)}.")
        lost = {name: nodes for name, nodes in lost.items() if name not in churn}
    if lost:
        yield _lost(installer, program, lost)
    if proxies := {name: nodes for name, nodes in gained.items() if is_proxy(name)}:
        yield _proxy_gained(program, proxies)
    if others := [name for name in gained if name not in proxies]:
        yield Advice(f"{program} has gained {listed(others, 8)}.")


def _nodes(changed: _Changed) -> list[str]:
    return sorted({node for nodes in changed.values() for node in nodes})


def _lost(installer: Installer, program: str, lost: _Changed) -> Finding:
    names, nodes = gravest_first(lost), _nodes(lost)
    harm = harm_of_losing(names[0])
    message = f"On {listed(nodes)}, {program} has lost {listed(names, 8)}, which it had before the upgrade. {harm}"
    remedy = installer.change(PARTS[program], "Put that back")
    if installer.reads_stored_config:
        remedy += by_hand("The old manifest is in /etc/kubernetes/tmp/kubeadm-backup-manifests-*.")
    # The loss of a flag that only tunes explains no crash.
    breaks = harm or any(is_proxy(name) or name.startswith("mount ") for name in names)
    return Finding(
        LOST,
        status=FAIL if harm else WARN,
        subject=Ref(program),
        message=message.strip(),
        fix=remedy,
        details={"nodes": nodes, "settings": names, "count": len(names)},
        affects=parts_on(PARTS[program], nodes if breaks else []),
    )


def _proxy_gained(program: str, proxies: _Changed) -> Finding:
    nodes = _nodes(proxies)
    return Finding(
        PROXY_GAINED,
        status=WARN,
        subject=Ref(program),
        message=f"On {listed(nodes)}, {program} has gained {listed(proxies, 6)}: kubeadm copies them from the shell that runs "
        "it. Unless NO_PROXY covers the nodes, the pods and the Services, calls to them now go to the proxy.",
        fix=f"Take them out of env in {FOLDER}/{program}.yaml on those nodes, or complete NO_PROXY there.",
        details={"nodes": nodes, "settings": list(proxies)},
        affects=parts_on(PARTS[program], nodes),
        shared_fault="proxy",
    )
