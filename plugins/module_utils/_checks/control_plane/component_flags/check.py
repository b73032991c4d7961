"""Flags, feature gates and admission plugins that the target refuses, as far as the API shows them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from ...._releases.flags import KUBE_PROXY, KUBELET
from ...._releases.rancher import K3S
from ...api import FAIL, KUBERNETES, NODES, POST, PRE, WARN, Area, Cluster, Events, Examined, Finding, Moment
from ...api import NotCarried, Observe, Part, Ref, Run, Unreadable, Version, cluster_check, kubelet_version, listed
from ...api import name_of
from ...common.settings.configuration import Configuration
from ...common.settings.manifests import MIRROR_PODS, PARTS, parts_on
from ...common.settings.refusals import REFUSED_GATE, REMOVED_FLAG, REMOVED_PLUGIN, Refusal, is_vendors_build, refusals
from ...common.settings.stored_config import pinned_etcd
from ...common.settings.values import records
from ...common.target.forecasts import etcd_minor_ahead, minor_ahead
from ...common.target.versions import assumption, severity
from .changes import SETTINGS_LOST, compare_settings
from .settings import OPTIONAL, configurations

_PARTS = {**PARTS, KUBELET: Part.KUBELET, KUBE_PROXY: Part.SERVICE_PROXY, K3S: Part.KUBELET}


@cluster_check(
    codes=[REMOVED_FLAG, REFUSED_GATE, REMOVED_PLUGIN, SETTINGS_LOST],
    area=Area.CONTROL_PLANE,
    platforms=(KUBERNETES,),
    uses=[MIRROR_PODS],
    part_is_enough=OPTIONAL,
    platform_is_enough=[MIRROR_PODS],
    remember=True,
    compare=compare_settings,
    moments=[Moment.BEFORE_MASTER, Moment.AFTER_MASTER],
)
def component_flags(cluster: Cluster, run: Run) -> Events:
    """The control plane, kube-proxy and the kubelets' shared configuration have nothing that the target refuses."""
    places: dict[Ref, list[tuple[Configuration, Refusal]]] = defaultdict(list)
    found = list(configurations(cluster))
    yield Examined(len(found))
    build = _build(cluster, found)
    for given in found:
        for refusal in refusals(given, _next_minor(cluster, run, given), cluster.installer, build):
            places[refusal.setting].append((given, refusal))
    yield from (_finding(cluster, run, refused) for refused in places.values())
    nodes = cluster.detail(NODES) if cluster.installer.bundled else []
    bundling = {name_of(node): str(kubelet_version(node)) for node in nodes}
    yield Observe({**records((one for one in found if one.program != K3S), run.before), "bundling_nodes": bundling})


def _build(cluster: Cluster, found: Sequence[Configuration]) -> Version | None:
    """The cluster's version, unless that is unknown or hides a vendor's changes."""
    try:
        return None if any(map(is_vendors_build, found)) else cluster.kubernetes_version
    except (NotCarried, Unreadable):
        return None


def _next_minor(cluster: Cluster, run: Run, given: Configuration) -> int:
    if given.program == "etcd":
        pinned = pinned_etcd(cluster) if run.phase == PRE else None
        return pinned.minor if pinned else etcd_minor_ahead(run, cluster.installer)
    # The kubelets follow the control plane.
    if given.program == KUBELET and run.phase == POST and not given.node:
        return cluster.kubernetes_version.minor
    return minor_ahead(run)


def _finding(cluster: Cluster, run: Run, refused: Sequence[tuple[Configuration, Refusal]]) -> Finding:
    places = [given for given, _refusal in refused]
    broken = [given for given, refusal in refused if refusal.already]
    refusal = max((refusal for _given, refusal in refused), key=lambda refusal: refusal.already)
    program, nodes = refusal.program, sorted({given.node for given in places if given.node})
    where = listed(given.origin + (f" on {listed(nodes)}" if given.node else "") for given in places)
    message = f"{program} is given {refusal.what} in {where}. {refusal.reason}"
    if broken:
        status, message = FAIL, f"{message}, so {program} {broken[0].version} cannot start."
    elif any(given.lasting for given in places):
        status = WARN if run.phase == POST else severity(run)
        message += f", so the new {program} will not start.{assumption(run)}"
    else:
        status = WARN
        message += (
            f". The upgrade writes that anew; if your settings or patches bring it back, {program} will not start."
        )
    affects = parts_on(_PARTS[program], [given.node for given in broken])
    if program == KUBE_PROXY:
        affects = frozenset(
            [Ref("DaemonSet", "kube-system", KUBE_PROXY), Ref.part(Part.SERVICE_PROXY)] if broken else []
        )
    return Finding(
        refusal.code,
        status=status,
        subject=refusal.setting,
        message=message,
        fix=cluster.installer.change(_PARTS[program], refusal.edit, in_file=True, nodes=nodes),
        details={"nodes": nodes, "removed_in": refusal.since},
        affects=affects,
        depends_on=Ref.nodes(nodes),
    )
