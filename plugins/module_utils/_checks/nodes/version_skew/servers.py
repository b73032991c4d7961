"""The control plane's programs against one another, and the version that they emulate."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from dataclasses import dataclass

from ...._formats.images import version_of
from ...._releases.skew import MINORS_EMULATED
from ...api import CONTROL_PLANE, FAIL, KUBERNETES_VERSION, NODES, PODS, PRE, PROGRAMS, WARN, Advice, Area, Cluster
from ...api import Code, Events, Finding, Fix, Json, NotCarried, Part, Ref, Run, Version, by_hand, dig, entries
from ...api import is_control_plane, kubelet_version, listed, name_of, namespace_of, parse_pod, parse_version
from ...common.node_findings import node_finding
from ...common.pods.components import ETCD, component_of
from ...common.target.going_on import upgrade_nodes
from ...common.target.versions import assumption, policy_severity, severity

SERVERS_APART = Code(
    "servers_apart",
    "Parts of the control plane are two minors apart, or would be at the target.",
    area=Area.CONTROL_PLANE,
    severity=[FAIL, WARN],
    fix="Bring the lagging control-plane node up to the others, one minor at a time.",
)
EMULATING = Code(
    "emulating",
    "The API server behaves as an older minor than it is, by --emulated-version.",
    area=Area.CONTROL_PLANE,
    severity=[WARN],
    fix="Raise or remove --emulated-version: first for the API server, then for the controller manager and the "
    "scheduler.",
)
EMULATION_TOO_OLD = Code(
    "emulation_too_old",
    "The target cannot emulate the version that a program is set to, so that program will not start.",
    area=Area.CONTROL_PLANE,
    severity=[FAIL, WARN],
    fix="Raise or remove --emulated-version before the upgrade.",
)

_EMULATED_FLAG = re.compile(r"--emulated[-_]version[= ]+[\"']?(?:[^\s,]+,)*?(?:kube=)?v?(\d+\.\d+)")


@dataclass(frozen=True)
class Program:
    node: str
    part: Part
    version: Version | None
    emulated: Version | None = None


def _parse_program(item: Json) -> Program | None:
    pod = parse_pod(item) if namespace_of(item) == "kube-system" else None
    if pod is None or (part := component_of(pod)) is None or part is ETCD:
        return None
    containers = entries(item, "spec.containers")
    # Sidecars have versions of their own.
    main = next((one for one in containers if one.get("name") == PROGRAMS[part]), containers[0] if containers else {})
    flag = _EMULATED_FLAG.search(" ".join(map(str, [*dig(main, "command", []), *dig(main, "args", [])])))
    version = version_of(dig(main, "image", ""))
    return Program(pod.node, part, version if version and version.major == 1 else None, parse_version(flag and flag[1]))


_STATIC_PROGRAMS = PODS.view(_parse_program).where(namespace="kube-system")
SERVER_NEEDS = (_STATIC_PROGRAMS, KUBERNETES_VERSION)


def emulated_version(cluster: Cluster) -> Version | None:
    """What the API server is set to behave as. /version does not show a setting that is its own minor."""
    versions = [one.emulated for one in _programs(cluster) if one.part is Part.API_SERVER and one.emulated]
    try:
        served = json.loads(cluster.document(KUBERNETES_VERSION))
    except (NotCarried, ValueError):
        served = {}
    shown = parse_version(f"{dig(served, 'emulationMajor')}.{dig(served, 'emulationMinor')}".rstrip("+"))
    if shown and cluster.kubernetes_version.is_after(shown):
        versions.append(shown)
    return min(versions, key=lambda version: version.series, default=None)


def api_servers(cluster: Cluster) -> dict[str, Version]:
    """The version of each API server that shows, by its node. /version speaks only for the one that answered."""
    return {one.node: one.version for one in _programs(cluster) if one.part is Part.API_SERVER and one.version}


def server_skew(cluster: Cluster, run: Run, emulated: Version | None) -> Events:
    target = run.target if run.phase == PRE and run.target and run.target.major == 1 else None
    yield from _apart(cluster, run, target)
    pinned = {one.part: one.emulated for one in _programs(cluster) if one.emulated}
    pinned |= {Part.API_SERVER: emulated} if emulated else {}
    for part, version in pinned.items():
        if target and target.minor - version.minor > MINORS_EMULATED:
            oldest = Version(1, target.minor - MINORS_EMULATED)
            message = f"It is set to emulate {version}, but that of {target} will not start with less than {oldest}."
            message, fix = message + assumption(run), _lift(cluster, part)
            yield Finding(EMULATION_TOO_OLD, status=severity(run), subject=Ref.part(part), message=message, fix=fix)
        elif part is Part.API_SERVER:
            yield from _emulating(cluster, run, version, target)


def _programs(cluster: Cluster) -> list[Program]:
    if cluster.installer.one_program:
        # One program is both the kubelet and the control plane.
        servers = filter(is_control_plane, cluster.optional(NODES) or ())
        return [Program(name_of(node), Part.API_SERVER, kubelet_version(node)) for node in servers]
    return [program for program in cluster.optional(_STATIC_PROGRAMS) or () if program]


def _apart(cluster: Cluster, run: Run, target: Version | None) -> Events:
    programs = [(one, one.version.minor) for one in _programs(cluster) if one.version]
    newest = max((minor for one, minor in programs if one.part is Part.API_SERVER), default=0)
    # Where the target skips a minor for all alike, upgrade_path says so.
    goal = newest + 1 if target and target.minor > newest else newest
    behind: dict[str, list[tuple[Program, int]]] = defaultdict(list)
    for one, minor in programs:
        if goal - minor > 1:
            behind[one.node].append((one, minor))
    for node, found in behind.items():
        parts = listed(sorted(f"{one.part.value} ({one.version})" for one, _minor in found))
        message = f"This node's {parts} missed an upgrade: the newest API server is at 1.{newest}"
        if already := newest - min(minor for _one, minor in found) > 1:
            message += ", and at most one minor may lie between them."
        else:
            message += f". Going to {target} would put them two minors apart, which is not supported.{assumption(run)}"
        fix = by_hand(f"First bring {node} to 1.{newest}, one minor at a time.")
        fix += upgrade_nodes(cluster, [node], control_plane=True)
        yield node_finding(SERVERS_APART, FAIL if already else policy_severity(run), node, message, fix)


def _emulating(cluster: Cluster, run: Run, emulated: Version, target: Version | None) -> Events:
    limit = "Until that is lifted it has that minor's APIs and features, and no kubelet may be newer."
    if cluster.kubernetes_version.is_after(emulated):
        message = f"The API server is {cluster.kubernetes_version} but emulates {emulated}. {limit}"
    elif target and target.is_after(emulated):
        message = f"The API server is set to emulate {emulated}, and will still do so at {target}. {limit}"
        if run.scope == CONTROL_PLANE:
            yield Advice(message)
            return
    else:
        return
    fix = _lift(cluster, Part.API_SERVER)
    yield Finding(EMULATING, status=WARN, subject=Ref.part(Part.API_SERVER), message=message, fix=fix)


def _lift(cluster: Cluster, part: Part) -> Fix:
    if cluster.installer.managed:
        return by_hand("Complete the control plane's upgrade with the provider's tools.")
    advice = cluster.installer.change(part, "Raise --emulated-version by one minor, or remove it,")
    return by_hand("Change the API server first, then the controller manager and the scheduler.") + advice
