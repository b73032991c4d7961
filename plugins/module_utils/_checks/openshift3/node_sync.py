"""The check node_sync: what the API alone shows of a node-config.yaml that never came."""

from __future__ import annotations

from ..._evidence.installers.openshift import NODE_SYSCONFIGS
from ..api import FAIL, FOREVER, OPENSHIFT3, POD_LOGS, PODS, Area, Cluster, Code, Effect, Events, Examined, Finding, Fix
from ..api import Json, NotApplicable, Part, Pod, Ref, Run, by_hand, cluster_check, command, listed, shell
from ..common.logs.quote import Quote
from ..common.logs.reading import LogReader, quote_log
from ..common.openshift.openshift_ansible import is_310_or_later
from ..common.signatures.signature import Program
from .node_config.chain import NAMESPACE
from .node_config.file import NODE_CONFIG
from .node_config.sync import SYNC, describe_sync, mismatch, mount_fix, reads_file

NOT_DELIVERED = Code(
    "not_delivered",
    "SDN pods die for want of node-config.yaml, which the sync pod has not written.",
    effects=[Effect.SYNC_BROKEN, Effect.CANNOT_START],
    explained_by=[Effect.SYNC_BROKEN, Effect.CANNOT_START, Effect.POD_DOWN],
    unfinished=True,
    severity=[FAIL],
    fix="Let the sync DaemonSet mount the sysconfig file that the hosts have. If it does, run the checks with the "
    "inventory, which names the broken link on each host.",
)
_SDN_PODS, _SYNC_PODS = PODS.where(namespace="openshift-sdn"), PODS.where(namespace=NAMESPACE)
_ENTERPRISE, _COMMUNITY = NODE_SYSCONFIGS


@cluster_check(
    codes=[NOT_DELIVERED],
    area=Area.NODES,
    platforms=[OPENSHIFT3],
    part_is_enough=[_SDN_PODS, _SYNC_PODS, SYNC, POD_LOGS],
)
def node_sync(cluster: Cluster, run: Run) -> Events:
    """No SDN pod dies for want of node-config.yaml, or else why the sync pod has not written it. It needs no host."""
    pods = sorted(cluster.detail(_SDN_PODS), key=lambda pod: pod.name)
    if not pods or not is_310_or_later(cluster.version):
        raise NotApplicable("Applies from 3.10, where OpenShift's SDN runs in pods.")
    yield Examined(len(pods))
    dying = [
        (pod, container) for pod in pods for container in pod.containers if container.death and not container.ready
    ]
    logs = LogReader(cluster)
    logs.prefetch(dying)
    if nodes := sorted({pod.node for pod, container in dying if _lacks_config(logs.last_words(pod, container))}):
        yield _not_delivered(cluster, nodes)


def _lacks_config(quote: Quote) -> bool:
    return NODE_CONFIG in quote.line and "no such file" in quote.line.lower()


def _not_delivered(cluster: Cluster, nodes: list[str]) -> Finding:
    sync = next(map(describe_sync, cluster.detail(SYNC)), None)
    pods = [pod for pod in cluster.detail(_SYNC_PODS) if pod.workload.name == SYNC.name and pod.node in nodes]
    message = f"The sync pod has not written {NODE_CONFIG} on {listed(nodes)}, and the SDN pod dies without it."
    quote = _last_line(cluster, pods[0]) if pods and pods[0].containers else Quote()
    why, fix = _wrong_file(sync) if sync else ("", Fix())
    if not why and not pods and cluster.covers(_SYNC_PODS, NAMESPACE):
        why = "No sync pod is there."
    parts = Ref.parts(Part.NODE_CONFIG, nodes)
    return Finding(
        NOT_DELIVERED,
        status=FAIL,
        subject=Ref(SYNC.kind, NAMESPACE, SYNC.name),
        message=quote.added_to(f"{message} {why}".strip()),
        fix=fix or _look(pods),
        details={"nodes": nodes, "count": len(nodes), **quote.details},
        patience=0 if fix else FOREVER,
        affects=parts,
        depends_on={*parts, *(pod.ref for pod in pods)},
    )


def _last_line(cluster: Cluster, pod: Pod) -> Quote:
    """The script says what it waits for in lines that are no errors."""
    return quote_log(cluster.log_tail(NAMESPACE, pod.name, pod.containers[0].name), Program.POD, f"{pod.name}'s log")


def _wrong_file(sync: Json) -> tuple[str, Fix]:
    """Without the hosts, the image tells which product they run, and so what their file is called."""
    image = sync["image"].rpartition("/")[2]
    sysconfig = _ENTERPRISE if image.startswith("ose-") else _COMMUNITY if image.startswith("origin-") else ""
    if sysconfig and not reads_file(sync, sysconfig):
        why = f"{mismatch(sync)}, but hosts that run {image} have {sysconfig}. So it never learns what to fetch."
        return why, by_hand(f"See that the hosts have {sysconfig}.") + mount_fix(sync, sysconfig)
    if not any(sync["reads"].values()):
        fix = by_hand(f"In the DaemonSet {NAMESPACE}/sync, mount the hosts' sysconfig file where the script reads it.")
        return f"{mismatch(sync)}. So it never learns what to fetch.", fix
    return "", Fix()


def _look(pods: list[Pod]) -> Fix:
    look = ("logs", pods[0].name, "--tail=20") if pods else ("describe", "daemonset", SYNC.name)
    hosts = by_hand("Run again with the inventory: node_config then names the broken link on each host.")
    return shell(command("oc", *look, "-n", NAMESPACE)) + hosts
