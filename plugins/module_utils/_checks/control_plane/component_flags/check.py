"""Flags, feature gates and admission plugins that the target refuses, as far as the API shows them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ...._releases.flags import KUBE_PROXY, KUBELET
from ...api import FAIL, KUBERNETES, POST, PRE, WARN, Area, Cluster, Events, Examined, Finding, Part, Ref, Run
from ...api import cluster_check, listed
from ...common.settings.manifests import MIRROR_PODS, PARTS, parts_on
from ...common.settings.refusals import REFUSED_GATE, REMOVED_FLAG, REMOVED_PLUGIN, Refusal, refusals
from ...common.settings.stored_config import pinned_etcd
from ...common.target.forecasts import etcd_minor_ahead, is_kubesprays_own, minor_ahead
from ...common.target.versions import assumption, severity
from .settings import OPTIONAL, Given, all_given


@dataclass(frozen=True)
class _Sighting:
    refusal: Refusal
    given: Given
    # Whether the program that runs now refuses it already.
    broken: bool


@cluster_check(
    codes=[REMOVED_FLAG, REFUSED_GATE, REMOVED_PLUGIN],
    area=Area.CONTROL_PLANE,
    platforms=(KUBERNETES,),
    uses=[MIRROR_PODS],
    part_is_enough=OPTIONAL,
    platform_is_enough=[MIRROR_PODS],
)
def component_flags(cluster: Cluster, run: Run) -> Events:
    """The control plane, kube-proxy and the kubelets' shared configuration have nothing that the target refuses."""
    sightings: dict[Ref, list[_Sighting]] = defaultdict(list)
    all_settings = list(all_given(cluster))
    yield Examined(len(all_settings))
    for given in all_settings:
        for sighting in _judge(cluster, run, given):
            sightings[sighting.refusal.setting].append(sighting)
    for found in sightings.values():
        yield _finding(cluster, run, found)


def _judge(cluster: Cluster, run: Run, given: Given) -> list[_Sighting]:
    running = given.version.minor if given.version else 0
    already = refusals(given.program, given.flags, running)
    # A program that works with it is a vendor's build, which the tables do not describe.
    found = [_Sighting(refusal, given, broken=True) for refusal in already if not given.working]
    known = {refusal.name for refusal in already}
    for refusal in refusals(given.program, given.flags, _next_minor(cluster, run, given)):
        if refusal.name not in known and not is_kubesprays_own(cluster.installer, refusal):
            found.append(_Sighting(refusal, given, broken=False))
    return found


def _next_minor(cluster: Cluster, run: Run, given: Given) -> int:
    if given.program == "etcd":
        pinned = pinned_etcd(cluster) if run.phase == PRE else None
        return pinned.minor if pinned else etcd_minor_ahead(run, cluster.installer)
    # The kubelets follow the control plane.
    if given.program == KUBELET and run.phase == POST and not given.node:
        return cluster.kubernetes_version.minor
    return minor_ahead(run)


def _finding(cluster: Cluster, run: Run, sightings: Sequence[_Sighting]) -> Finding:
    broken = [one for one in sightings if one.broken]
    refusal = (broken or sightings)[0].refusal
    program, nodes = refusal.program, sorted({one.given.node for one in sightings if one.given.node})
    places = listed(one.given.place + (f" on {listed(nodes)}" if one.given.node else "") for one in sightings)
    message = f"{program} is given {refusal.what} in {places}. {refusal.reason}"
    if broken:
        status, message = FAIL, f"{message}, so {program} {broken[0].given.version} cannot start."
    elif any(one.given.lasting for one in sightings):
        status = WARN if run.phase == POST else severity(run)
        message += f", so the new {program} will not start.{assumption(run)}"
    else:
        status = WARN
        message += (
            f". The upgrade writes that anew; if your settings or patches bring it back, {program} will not start."
        )
    affects = parts_on(PARTS.get(program, Part.KUBELET), [one.given.node for one in broken])
    if program == KUBE_PROXY:
        affects = frozenset(
            [Ref("DaemonSet", "kube-system", KUBE_PROXY), Ref.part(Part.SERVICE_PROXY)] if broken else []
        )
    details, remedy = {"nodes": nodes, "removed_in": refusal.since}, _remedy(cluster, refusal)
    return Finding(
        refusal.code,
        status=status,
        subject=refusal.setting,
        message=message,
        fix=remedy,
        details=details,
        affects=affects,
        depends_on=Ref.nodes(nodes),
    )


def _remedy(cluster: Cluster, refusal: Refusal) -> str:
    installer, change = cluster.installer, refusal.change
    if refusal.program == KUBELET:
        return installer.change(Part.KUBELET, change, in_file=True)
    if refusal.program == KUBE_PROXY:
        return installer.change(Part.SERVICE_PROXY, change)
    return installer.change(PARTS[refusal.program], change)
