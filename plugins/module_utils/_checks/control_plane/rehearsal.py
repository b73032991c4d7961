"""The cluster's part of the rehearsal: what the upgrade will give each program, as far as the API shows it."""

from __future__ import annotations

from dataclasses import replace

from ..._releases.flags import KUBE_PROXY
from ..api import CONFIG_MAPS, KUBERNETES, PRE, Area, Cluster, Events, Json, Kind, Observe, Run, cluster_check, dig
from ..common.rehearsal.parts import (
    REFUSED,
    WILL_CHANGE,
    ClusterPart,
    Given,
    given,
    given_pod,
    leave_to_report,
    require_rehearsal,
)
from ..common.rehearsal.secrets import public_corefile, public_document
from ..common.settings.configuration import ConfigFile
from ..common.settings.manifests import MIRROR_PODS, mirror_pods
from ..common.settings.stored_config import KUBEADM_CONFIG, KUBELET_CONFIG, stored
from .component_flags.settings import OPTIONAL, configurations


def _corefile(item: Json) -> str:
    return public_corefile(dig(item, "data.Corefile", ""))


_COREFILE = CONFIG_MAPS.where(namespace="kube-system", name="coredns").view(_corefile)


@cluster_check(
    codes=[REFUSED, WILL_CHANGE],
    area=Area.CONTROL_PLANE,
    phases=(PRE,),
    platforms=(KUBERNETES,),
    uses=[MIRROR_PODS],
    part_is_enough=[*OPTIONAL, _COREFILE],
    platform_is_enough=[MIRROR_PODS],
)
def rehearsal(cluster: Cluster, run: Run) -> Events:
    """The target's own programs, from `upgrade_guard_target_programs`, accept the settings that the cluster stores."""
    require_rehearsal(run, cluster.installer)
    yield Observe(
        ClusterPart(
            installer=type(cluster.installer).__name__,
            pods=[given_pod(pod, run, cluster.installer) for pod in mirror_pods(cluster) if pod.flags],
            kubeadm=_stored(cluster, KUBEADM_CONFIG),
            kubelet=_stored(cluster, KUBELET_CONFIG),
            proxy=_proxy(cluster),
            corefile=next(iter(cluster.optional(_COREFILE) or ()), None),
        )
    )
    leave_to_report()


def _stored(cluster: Cluster, kind: Kind[ConfigFile]) -> Json | None:
    config = stored(cluster, kind) if cluster.installer.reads_stored_config else None
    return public_document(config.document) if config and not config.problem else None


def _proxy(cluster: Cluster) -> Given | None:
    """From its DaemonSet and its ConfigMap, where the upgrade keeps them."""
    kept = [one for one in configurations(cluster) if one.program == KUBE_PROXY and one.lasting and one.loads]
    if not kept:
        return None
    flags = (replace(flag, source="its DaemonSet") for flag in kept[0].flags if flag.name != "--config")
    return given(replace(kept[-1], flags=tuple(flags)))
