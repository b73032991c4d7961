"""Silence that the cluster accounts for: the DNS pods were being replaced, or a drain has left them no node."""

from __future__ import annotations

from dataclasses import dataclass

from ...._evidence.pods import parse_pod
from ...api import NODES, PODS, WARN, Advice, Cluster, ClusterObserver, Code, Events, Finding, Json, Observed, Pod, Ref
from ...api import Run, Withdraw, by_hand, dig, entries, is_cordoned, listed
from ...common.pods.faults import REPLACING_SECONDS, is_being_replaced, pod_fault

PODS_REPLACED = Code(
    "pods_replaced",
    "The cluster's DNS did not answer the node while its pods were being replaced, which may pass.",
    severity=[WARN],
    fix="Run the checks again in a minute.",
)


@dataclass(frozen=True)
class _DnsPod:
    pod: Pod
    addresses: frozenset[str]


def _parse(item: Json) -> _DnsPod:
    addresses = {dig(item, "status.podIP", ""), *(dig(entry, "ip", "") for entry in entries(item, "status.podIPs"))}
    return _DnsPod(parse_pod(item), frozenset(addresses - {""}))


_DNS_PODS = PODS.view(_parse).where(namespace="kube-system", label_selector="k8s-app=kube-dns").beyond_node()


def _dns_pods(cluster: Cluster, run: Run) -> Json:
    found = [one for one in cluster.detail(_DNS_PODS) if not one.pod.finished]
    staying = [one.pod for one in found if not one.pod.deleted]
    leaving = [one for one in found if one.pod.deleted and not pod_fault(cluster, one.pod, 0)]
    ages = (cluster.age(pod.created) for pod in staying)
    # As in a cluster of one.
    has_no_node = bool(run.node and staying) and all(pod.unschedulable for pod in staying)
    return {
        "awaits_uncordon": has_no_node and any(map(is_cordoned, cluster.detail(NODES))),
        "staying": sorted({address for one in found if one not in leaving for address in one.addresses}),
        "leaving": sorted({address for one in leaving for address in one.addresses}),
        "has_new_pod": any(age is not None and age < REPLACING_SECONDS for age in ages),
        "all_replaced": run.diagnosing and is_being_replaced(cluster, staying),
    }


DNS_PODS_OBSERVER = ClusterObserver(_dns_pods, [NODES, _DNS_PODS])


def unless_pods_changed(observed: Observed) -> Events:
    """The hosts are asked before the cluster is read, so a pod that was stopping then may be gone by now."""
    pods = observed.cluster
    for host, seen in observed.hosts.items() if pods else ():
        silence = dig(seen, "silence", {})
        if not silence or set(silence["pods"]) & set(pods["staying"]):
            continue
        have_left = silence["pods"] and (pods["has_new_pod"] or set(silence["pods"]) <= set(pods["leaving"]))
        if pods["awaits_uncordon"] and not silence["others_answered"]:
            yield Withdraw([silence["id"]], host)
            yield Advice("The cluster has no DNS until this node is uncordoned: no other takes its pods.", host)
        elif have_left and seen["service_answered"]:
            yield Withdraw([silence["id"]], host)
            yield Advice(f"The DNS pod at {listed(silence['pods'])} was stopping, so its silence is no fault.", host)
        elif pods["all_replaced"] and not silence["others_answered"]:
            yield Withdraw([silence["id"]], host)
            yield _replaced(host)


def _replaced(host: str) -> Finding:
    return Finding(
        PODS_REPLACED,
        status=WARN,
        subject=Ref.on_host(host, "cluster DNS"),
        message="The cluster's DNS did not answer this node. All its pods have just been replaced, so this may pass.",
        fix=by_hand("Run this again in a minute."),
        host=host,
    )
