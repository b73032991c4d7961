"""The path from the API server to each kubelet. A node stays Ready without it."""

from __future__ import annotations

import re
from dataclasses import dataclass

from ..api import FAIL, LEASES, NODES, POD_LOGS, PODS, POST, WARN, Area, Cluster, Code, Effect, Events, Examined
from ..api import Finding, Gap, Json, Moment, NotApplicable, Note, Observe, Part, Place, Pod, Ref, Run, Status
from ..api import Unreadable, by_hand, cluster_check, command, condition, condition_is, counted, dig, excerpt_ends
from ..api import is_leaving, is_platform_namespace, is_virtual, listed, name_of, shell, verify
from ..common.hosts.basics import RESTART_PATIENCE

UNREACHABLE = Code(
    "unreachable",
    "The API server cannot call a kubelet, so logs, exec and port forwarding fail. It fails only where that is new.",
    explained_by=[Effect.PATH_BLOCKED, Effect.COMPONENT_DOWN],
    severity=[FAIL, WARN],
    fix="Open the kubelet's port to the control plane, or mend the certificate or the login that the error names.",
)
EVIDENCE = (NODES, PODS, LEASES, POD_LOGS)
MOST_NODES = 50
# A kubelet reports every ten seconds.
ALIVE_SECONDS = 60
# The API server names the kubelet's URL when its call fails, and a kubelet that refuses names its Node.
_OF_KUBELET = re.compile(r"/containerLogs/|resource=nodes|did not answer in time")


@dataclass(frozen=True)
class Call:
    """The API server's call to one kubelet, for a byte of this pod's log."""

    node: str
    port: int
    pod: Pod
    error: Unreadable | None

    @property
    def failure(self) -> str:
        """Why the call failed, if the kubelet or the way to it was the reason."""
        return self.error.message if self.error and _OF_KUBELET.search(self.error.message) else ""

    @property
    def is_shut_out(self) -> bool:
        """Whether no connection was made at all."""
        return re.search(r"dial tcp|did not answer in time", self.failure) is not None


def ask_kubelets(cluster: Cluster) -> list[Call]:
    """Of the kubelets that are alive: a dead one is no fault of the path. Only the platform's logs are touched."""
    ports = {name_of(node): _port(node) for node in _alive(cluster)}
    running = (pod for pod in (cluster.detail(PODS) if ports else ()) if pod.ready and pod.runs and not pod.deleted)
    # The last one counts. A mirror pod may outlive the static pod that it stands for.
    ordered = sorted(running, key=lambda pod: not pod.mirror)
    pods = {pod.node: pod for pod in ordered if pod.node in ports and is_platform_namespace(pod.namespace)}
    chosen = [pods[node] for node in sorted(pods)[:MOST_NODES]]
    names = [(pod.namespace, pod.name, pod.containers[-1].name) for pod in chosen]
    errors = cluster.try_logs(names)
    calls = zip(chosen, names, strict=True)
    return [Call(pod.node, ports[pod.node], pod, errors[name]) for pod, name in calls if name in errors]


def _severity(run: Run, node: str) -> Status:
    """It does not keep an upgrade from working, so it fails only where it is known to be new, or is looked into."""
    if run.diagnosing:
        return WARN if node in dig(run.before, "unreachable", []) else FAIL
    was_reached = any(node in dig(record, "reached", []) for record in (run.before, run.before_node))
    return FAIL if run.phase == POST and was_reached else WARN


@cluster_check(
    codes=[UNREACHABLE],
    area=Area.NODES,
    part_is_enough=EVIDENCE,
    remember=True,
    moments=[Moment.BEFORE_DRAIN, Moment.AFTER_NODE],
)
def kubelet_access(cluster: Cluster, run: Run) -> Events:
    """The API server reaches each kubelet, as it must for logs and exec. It is asked for one byte of a pod's log."""
    calls = ask_kubelets(cluster) if cluster.live else []
    if not calls:
        raise NotApplicable("It takes a live cluster, and a kubelet that is alive and runs a pod of the platform.")
    failed, unanswered = [call for call in calls if call.failure], [c for c in calls if c.error and not c.failure]
    yield Examined(len(calls) - len(unanswered))
    reached = [call.node for call in calls if not call.error]
    yield Observe({"unreachable": [call.node for call in failed], "reached": reached})
    yield from (_unreachable(cluster, run, call) for call in failed)
    if any(call.error and call.error.denied for call in unanswered):
        yield Gap("The login may not get pods/log.", "Apply the roles from the collection's examples/rbac.")
    elif unanswered:
        nodes, error = listed(call.node for call in unanswered), unanswered[0].error
        yield (Gap if len(unanswered) == len(calls) else Note)(f"The kubelet on {nodes} was not tried. {error}")
    if left := len(cluster.detail(NODES)) - len(calls):
        yield Note(f"The kubelets of {counted(left, 'other node')} were not tried.")


def _port(node: Json) -> int:
    return dig(node, "status.daemonEndpoints.kubeletEndpoint.Port", 0)


def _alive(cluster: Cluster) -> list[Json]:
    nodes = [
        node
        for node in cluster.detail(NODES)
        if _port(node) and condition_is(node, "Ready") and not (is_virtual(node) or is_leaving(node))
    ]
    only = name_of(nodes[0]) if len(nodes) == 1 else ""
    leases = cluster.detail(LEASES.where(namespace="kube-node-lease", name=only)) if nodes else []
    renewed = {name_of(lease): dig(lease, "spec.renewTime") for lease in leases}
    heard = (renewed.get(name_of(node)) or condition(node, "Ready").get("lastHeartbeatTime") for node in nodes)
    ages = zip(nodes, map(cluster.age, heard), strict=True)
    return [node for node, age in ages if age is not None and age < ALIVE_SECONDS]


def _unreachable(cluster: Cluster, run: Run, call: Call) -> Finding:
    node, port = call.node, call.port
    message = f"The API server cannot call the kubelet on port {port}, so logs, exec and port forwarding fail here. "
    if re.search(r"x509|tls:", call.failure):
        message += "They do not accept each other's certificates."
        fix = by_hand("Look at the kubelet's serving certificate, and for a request of this node in kubectl get csr.")
    elif "resource=nodes" in call.failure:
        message += "The kubelet refuses the API server's own login."
        fix = by_hand("Bind the user of --kubelet-client-certificate to the ClusterRole system:kubelet-api-admin.")
    elif "No agent available" in call.failure:
        message += "No agent of its tunnel to the nodes is connected."
        fix = shell(f"{cluster.cli} get pods -n kube-system -o wide | grep konnectivity")
    else:
        message += "A firewall is in the way, or the kubelet does not listen at the node's address."
        look = shell(f"ss -ltn sport = :{port}", "iptables -S INPUT", on=Place.NODE, machine=node)
        fix = look + by_hand(f"Open TCP port {port} from the control plane to this node in every firewall.")
    again = command(cluster.cli, "logs", "--tail=1", "-n", call.pod.namespace, call.pod.name)
    return Finding(
        UNREACHABLE,
        status=_severity(run, node),
        subject=Ref.node(node),
        message=f"{message} {excerpt_ends(call.failure, 400)}",
        fix=fix + verify(shell(again)),
        details={"nodes": [node], "port": port},
        patience=RESTART_PATIENCE,
        depends_on={Ref.part(part, node) for part in (Part.KUBELET_PORT, Part.KUBELET)},
        shared_fault=message,
    )
