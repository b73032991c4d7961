"""kube-proxy's IPVS mode and Services' externalIPs, which still work but are on their way out."""

from __future__ import annotations

from ..._releases.behaviour import EXTERNAL_IPS_DEPRECATED, IPVS_DEPRECATED, PLANNED_OFF
from ..api import CONFIG_MAPS, KUBERNETES, PRE, SERVICES, WARN, WHOLE_CLUSTER, Advice, Cluster, Code, Events, Examined
from ..api import Finding, NotApplicable, Ref, Run, by_hand, cluster_check, dig, listed, name_of, namespace_of
from ..common.settings.stored_config import EKS_PROXY_CONFIG, PROXY_CONFIG
from ..common.target.step import Step, step_of

IPVS = Code(
    "ipvs",
    "kube-proxy runs in IPVS mode, which the target deprecates. It still works.",
    severity=[WARN],
    fix="Plan a move to the mode nftables, or to iptables on a kernel older than 5.13, apart from this upgrade.",
)
EXTERNAL_IPS = Code(
    "external_ips",
    "Services use spec.externalIPs, which the target deprecates. They still work.",
    severity=[WARN],
    fix="Plan a move to Services of type LoadBalancer, or to a Gateway, apart from this upgrade.",
)
_PLAN = f"It still works, but is planned to be off by default from 1.{PLANNED_OFF}."


@cluster_check(
    codes=[IPVS, EXTERNAL_IPS],
    phases=[PRE],
    platforms=[KUBERNETES],
    part_is_enough=[PROXY_CONFIG, EKS_PROXY_CONFIG, SERVICES],
)
def network_deprecations(cluster: Cluster, run: Run) -> Events:
    """Warns once, at the upgrade that deprecates them, of kube-proxy's IPVS mode and of Services' externalIPs."""
    step = step_of(cluster, run)
    if step.goal < IPVS_DEPRECATED:
        raise NotApplicable(f"Nothing is deprecated before Kubernetes 1.{IPVS_DEPRECATED}.")
    yield Examined(1)
    yield from _ipvs(cluster, step)
    if step.goal >= EXTERNAL_IPS_DEPRECATED:
        yield from _external_ips(cluster, step)


def _ipvs(cluster: Cluster, step: Step) -> Events:
    for kind in (PROXY_CONFIG, EKS_PROXY_CONFIG):
        if any(dig(file.document, "mode") == "ipvs" for file in cluster.detail(kind)):
            message = f"Kubernetes 1.{IPVS_DEPRECATED} deprecates the mode ipvs, which kube-proxy is set to. {_PLAN}"
            # It is Kubespray's default.
            if not step.crosses(IPVS_DEPRECATED) or cluster.installer.writes_from_inventory:
                yield Advice(message)
                return
            fix = by_hand(
                f"After the upgrade, set mode to nftables in the ConfigMap kube-system/{kind.name}, or to iptables on "
                "a kernel older than 5.13. Then reboot each node in turn, which clears the rules of IPVS."
            )
            subject = Ref(CONFIG_MAPS.kind, kind.namespace, kind.name)
            yield Finding(IPVS, status=WARN, subject=subject, message=message, fix=fix)


def _external_ips(cluster: Cluster, step: Step) -> Events:
    using = (item for item in cluster.detail(SERVICES) if dig(item, "spec.externalIPs", []))
    if not (names := sorted(f"{namespace_of(item)}/{name_of(item)}" for item in using)):
        return
    message = f"Kubernetes 1.{EXTERNAL_IPS_DEPRECATED} deprecates spec.externalIPs, as used by {listed(names)}. {_PLAN}"
    if not step.crosses(EXTERNAL_IPS_DEPRECATED):
        yield Advice(message)
        return
    fix = by_hand("Give each such Service the type LoadBalancer, with MetalLB or the like, or put a Gateway before it.")
    details = {"services": names, "count": len(names)}
    yield Finding(EXTERNAL_IPS, status=WARN, subject=WHOLE_CLUSTER, message=message, fix=fix, details=details)
