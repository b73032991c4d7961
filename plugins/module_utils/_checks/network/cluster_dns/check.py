"""The cluster's DNS, asked from each node. That also tries kube-proxy's rules and the pod network between nodes."""

from __future__ import annotations

from collections.abc import Mapping

from ...api import FAIL, KUBERNETES, MASTER, NODE, Code, Effect, Events, Examined, Finding, Fix, Gap, Host, Moment
from ...api import NotApplicable, Note, Observe, Part, Place, Ref, Run, by_hand, finding_id, host_check, listed, shell
from ...common.hosts.basics import RESTART_PATIENCE, time_limit
from ..node_facts import require_pods
from .changing_pods import DNS_PODS_OBSERVER, PODS_REPLACED, unless_pods_changed
from .queries import NOERROR, POD, REFUSED, SERVICE, cni_plugins, query_probes, replies

# On a node that is down, nothing keeps the Service rules up to date.
_CAUSES = (Effect.NETWORK_DOWN, Effect.NODE_DOWN)
SERVICE_SILENT = Code(
    "service_silent",
    "The cluster's DNS Service does not answer the node, so its pods cannot resolve names.",
    explained_by=_CAUSES,
    severity=[FAIL],
    fix="Get the DNS pods ready, and the node's kube-proxy working.",
)
PODS_SILENT = Code(
    "pods_silent",
    "A DNS pod does not answer the node, which usually means that the pod network between two nodes is broken.",
    explained_by=_CAUSES,
    severity=[FAIL],
    fix="Mend the network plugin or the firewall on the two nodes.",
)
WRONG_ANSWER = Code(
    "wrong_answer",
    "The cluster's DNS does not know the API server's Service, so pods cannot find Services.",
    severity=[FAIL],
    fix="Let CoreDNS read the API, and give it the kubelet's clusterDomain.",
)

# A network made only of these enforces no policy, so silence on it is a fault.
_WITHOUT_POLICY = {"bridge", "cni0", "flannel", "host-local", "portmap", "bandwidth", "loopback", "tuning", "firewall"}
_LOOK = "kubectl -n kube-system get pods -o wide"


@host_check(
    codes=[SERVICE_SILENT, PODS_SILENT, WRONG_ANSWER, PODS_REPLACED],
    platforms=[KUBERNETES],
    roles=[MASTER, NODE],
    options=time_limit(20),
    probes=query_probes,
    remember=True,
    observer=DNS_PODS_OBSERVER,
    compare=unless_pods_changed,
    moments=[Moment.AFTER_NODE],
)
def cluster_dns(host: Host, run: Run) -> Events:
    """The cluster's DNS answers each node, through its Service and from its pods."""
    require_pods(host)
    facts = host.said("cluster_dns")
    if "address" not in facts:
        host.require_access("kubelet_dns")
        raise NotApplicable("The kubelet's files name no cluster DNS.")
    if "cloud" in facts:
        raise NotApplicable("The cluster's DNS is the cloud's own service, which is never called.")
    service, pods = replies(host, SERVICE), replies(host, POD)
    asked = service | pods
    yield Examined(len(asked))
    answers = {"answered": bool(pods) and not _silent(pods), "service_answered": not _silent(service)}
    if not pods:
        yield Note("kube-proxy's rules name no pod behind the cluster's DNS address, so only that address was asked.")
    if wrong := sorted({code for code in asked.values() if code and code not in (NOERROR, REFUSED)}):
        yield _wrong_answer(host, facts["name"], wrong)
    before = run.before or {}
    if silent := _silent(pods):
        finding = _pods_silent(host, silent, len(pods))
        yield _unless_policy(host, finding, before.get("answered"))
    elif _silent(service):
        # Policy sees a query after the Service's address is translated, so pods that answer rule it out.
        finding = _service_silent(host, facts["address"], pods_answer=bool(pods))
        yield _unless_policy(host, finding, bool(pods) or before.get("service_answered"))
    else:
        yield Observe(answers)
        return
    silence = {"id": finding_id(cluster_dns.id, finding), "pods": silent, "others_answered": len(pods) > len(silent)}
    yield Observe({**answers, "silence": silence})


def _silent(codes: Mapping[str, str | None]) -> list[str]:
    return [address for address, code in codes.items() if code in (None, REFUSED)]


def _unless_policy(host: Host, finding: Finding, known_to_be_allowed: bool | None) -> Finding | Gap:
    plugins = cni_plugins(host)
    if known_to_be_allowed or (plugins and plugins <= _WITHOUT_POLICY):
        return finding
    return Gap(
        "The cluster's DNS gave this node no answer. A network policy may forbid that path; if none does, "
        "the node's pods cannot resolve names either.",
        "Look up kubernetes.default from a pod on this node. If policy is the reason, skip cluster_dns.",
    )


def _finding(host: Host, code: Code, message: str, fix: Fix, *also_needs: Ref) -> Finding:
    subject = host.subject("cluster DNS")
    needs = {Ref.part(Part.POD_NETWORK), Ref.part(Part.CLUSTER_DNS), *also_needs}
    needs.update(Ref.part(part, host.name) for part in (Part.NETWORK_PLUGIN, Part.SERVICE_PROXY))
    return Finding(
        code, status=FAIL, subject=subject, message=message, fix=fix, patience=RESTART_PATIENCE, depends_on=needs
    )


def _pods_silent(host: Host, silent: list[str], asked: int) -> Finding:
    share = "Lookups" if len(silent) == asked else "Some lookups"
    message = (
        f"No answer from the cluster's DNS at the pod address {listed(silent)}. {share} by this node's pods time out. "
        "If those pods are Ready, the pod network between the nodes is broken."
    )
    fix = shell(f"ip route get {silent[0]}", on=Place.HOST) + shell(_LOOK, purpose="Find the pod's node.")
    return _finding(host, PODS_SILENT, message, fix + by_hand("Look at the network plugin and firewall on both nodes."))


def _service_silent(host: Host, address: str, pods_answer: bool) -> Finding:
    message = f"No answer from the cluster's DNS at {address}, so this node's pods cannot resolve names."
    fix = shell(_LOOK, purpose="Look at the DNS pods, and at the kube-proxy of this node.")
    fix += by_hand("Get whichever is not Ready running. If all are, delete that kube-proxy's pod, to renew its rules.")
    if pods_answer:
        message += " Its pods do answer, so the fault is in the node's Service rules or its connection tracking."
        return _finding(host, SERVICE_SILENT, message, fix)
    service = shell("kubectl -n kube-system get service -l k8s-app=kube-dns", purpose="Look at the DNS Service.")
    fix = (
        service + by_hand(f"If its address is not {address}, correct clusterDNS in the kubelet's configuration.") + fix
    )
    # A node that goes down takes its DNS pods out of the Service, minutes before they are reported themselves.
    return _finding(host, SERVICE_SILENT, message, fix, Ref.part(Part.READY_NODES))


def _wrong_answer(host: Host, name: str, codes: list[str]) -> Finding:
    message = (
        f"The cluster's DNS answers {listed(codes)} for {name}, so pods cannot find Services. "
        "It cannot read the API server, or serves another domain than the kubelet's clusterDomain."
    )
    fix = shell(
        "kubectl -n kube-system logs -l k8s-app=kube-dns", "kubectl -n kube-system get configmap coredns -o yaml"
    )
    fix += by_hand(
        "Mend what the log complains of, or give the Corefile's kubernetes line the kubelet's clusterDomain."
    )
    return _finding(host, WRONG_ANSWER, message, fix)
