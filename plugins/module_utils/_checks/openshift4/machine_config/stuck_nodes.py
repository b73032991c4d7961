"""Why a machine-config daemon gave up on its node."""

from __future__ import annotations

import hashlib
import re
from dataclasses import replace
from functools import partial

from ...api import PODS, QUOTED, Cluster, Finding, Fix, Part, Pod, Ref, Status, by_hand, command, excerpt, listed
from ...api import sentence, shell
from ...common.logs.quote import Quote, quote_line
from ...common.logs.reading import MAX_LOGS
from ...common.openshift.conditions import nodes_named
from ...common.openshift.fixes import NO_WAY_BACK, later_patch, pools_recover
from ...common.openshift.pools import MASTER, Machine
from ...common.openshift.topology import update_fix
from ...common.openshift.update import CLUSTER_VERSION, optional_cluster_version, update_under_way
from ...common.signatures.openshift import rewrite_node
from ...common.signatures.signature import Program, Speaker
from .codes import DRAIN_FAILED, NODE_DEGRADED, NODE_UNRECONCILABLE
from .daemon_log import DaemonLog, Failure, parse_daemon_log, without_numbers

NAMESPACE = "openshift-machine-config-operator"
DAEMON, CONTROLLER = "machine-config-daemon", "machine-config-controller"
OPERATOR_PODS = PODS.where(namespace=NAMESPACE)

_DRAIN = re.compile(r"failed to drain|drain failed|error when evicting", re.IGNORECASE)
# The drain library has worded this in several ways, and the oldest leave out the namespace.
_HELD_POD = re.compile(
    r'(?:evicting|waiting for) pods?[ /]\\?"([a-z0-9.-]+)\\?"(?: (?:-n|in namespace) \\?"([a-z0-9-]+)\\?")?'
)


def failing_unmarked(cluster: Cluster, machines: list[Machine]) -> set[str]:
    """Of the nodes that say they are being updated, those whose daemon's log shows that it gets nowhere."""
    working = [machine for machine in machines if machine.working and machine.ready][:MAX_LOGS]
    daemons = {machine: daemon for machine in working if (daemon := _daemon_of(cluster, machine))}
    cluster.prefetch_logs((NAMESPACE, daemon.name, DAEMON, False) for daemon in daemons.values())
    logs = {machine: _read_log(cluster, daemon) for machine, daemon in daemons.items()}
    return {machine.name for machine, log in logs.items() if log.keeps_failing and log.config in ("", machine.desired)}


def stuck_node(cluster: Cluster, machine: Machine, pool: str, status: Status) -> Finding:
    daemon = _daemon_of(cluster, machine)
    failure = _failure(cluster, machine, daemon)
    why, quote = failure.reason, _quote(failure.reason)
    details = {"nodes": [machine.name], "pool": pool, "cordoned": machine.cordoned, QUOTED: quote.line}
    node = f"{machine.name}{' is cordoned and' if machine.cordoned else ''}"
    subject = Ref.node(machine.name)
    affects = {Ref("MachineConfigPool", name=pool), Ref("ClusterOperator", name="machine-config")}
    affects |= {Ref.part(Part.MASTERS), CLUSTER_VERSION} if pool == MASTER else set()
    finding = partial(Finding, status=status, subject=subject, affects=affects)
    if _DRAIN.search(why):
        held = _held_pods(why) or _held_pods(_drain_failure(cluster, machine.name))
        pods = ["/".join(filter(None, pair)) for pair in held]
        namespaces = sorted({namespace for namespace, _pod in held if namespace})
        details |= {"pods": pods, "namespaces": namespaces}
        holding = f" It could not evict {listed(pods)}." if pods else ""
        message = f"{node} cannot be drained, so it cannot be updated: {sentence(quote.line)}{holding}"
        held_by = {subject, *(Ref("Pod", namespace, pod) for namespace, pod in held)}
        held_by |= set() if held else {Ref.part(Part.DRAIN, machine.name)}
        fix, fault = _free_the_drain(machine, namespaces) + pools_recover(pool), f"{pool} {namespaces}"
        return finding(DRAIN_FAILED, message=message, fix=fix, details=details, depends_on=held_by, shared_fault=fault)
    state = machine.state if machine.stuck else "it says Working, but its daemon keeps failing"
    message = f"{node} cannot apply its machine config ({state})"
    if failure.first_error and not quote.is_cause:
        first = quote_line(failure.first_error, Program.MACHINE_CONFIG)
        quote = replace(first, line=f"{first.line} [...] {quote.line}")
        message += ". The daemon's first error, and its last"
        details[QUOTED] = quote.line
    reason = sentence(quote.line) or "neither the node nor the daemon's log says why."
    message = f"{message}: {reason} {quote.cause}".strip()
    code = NODE_UNRECONCILABLE if machine.state == "Unreconcilable" else NODE_DEGRADED
    fix = _repair(cluster, machine, daemon, why, quote) + pools_recover(pool)
    # As a digest, since it stays in the result when quoting is off.
    alike = without_numbers(excerpt(why.replace(machine.name, "")))
    fault = hashlib.sha256(alike.encode()).hexdigest() if alike else ""
    return finding(code, message=message, fix=fix, details=details, shared_fault=fault)


def _quote(why: str) -> Quote:
    """After a failed update of the system, the daemon appends what ostree said. That is the better cause."""
    whole, root = (quote_line(text, Program.MACHINE_CONFIG) for text in (why, why.partition("possible root cause:")[2]))
    return replace(root, line=whole.line) if root.is_cause else whole


def daemon_log(node: str, daemon: Pod | None = None) -> Fix:
    logs = command("oc", "logs", "-n", NAMESPACE, "-c", DAEMON, "--tail=50")
    if daemon:
        return shell(f"{logs} {command(daemon.name)}")
    selectors = ("-l", f"k8s-app={DAEMON}", f"--field-selector=spec.nodeName={node}")
    return shell(f'{logs} "$({command("oc", "get", "pods", "-n", NAMESPACE, *selectors, "-o", "name")})"')


def _role(pod: Pod) -> tuple[str, str]:
    """Which of the operator's programs it runs and, for a daemon, on which node."""
    if pod.name.startswith(f"{DAEMON}-"):
        return DAEMON, pod.node
    return CONTROLLER if pod.name.startswith(f"{CONTROLLER}-") else "", ""


def _pods(cluster: Cluster, app: str, node: str = "") -> list[Pod]:
    pods = cluster.having(cluster.detail(OPERATOR_PODS), _role, (app, node))
    return sorted(pods, key=lambda pod: pod.created, reverse=True)


def _daemon_of(cluster: Cluster, machine: Machine) -> Pod | None:
    return next(iter(_pods(cluster, DAEMON, machine.name)), None)


def _read_log(cluster: Cluster, daemon: Pod | None, previous: bool = False) -> DaemonLog:
    return parse_daemon_log(cluster.log_tail(NAMESPACE, daemon.name, DAEMON, previous)) if daemon else DaemonLog()


def _failure(cluster: Cluster, machine: Machine, daemon: Pod | None) -> Failure:
    """The node's own reason, with the first error of the attempt that ended in it."""
    log = _read_log(cluster, daemon)
    if not log.failures and not machine.reason:
        earlier = _read_log(cluster, daemon, previous=True)
        log = earlier if earlier.failures or not log.last_error else log
    last = log.failures[-1] if log.failures else Failure(log.last_error, "")
    if not machine.reason:
        return last
    is_same = without_numbers(last.reason)[:80] in without_numbers(machine.reason)
    return Failure(machine.reason, last.first_error if is_same else "")


def _drain_failure(cluster: Cluster, node: str) -> str:
    """On later releases the controller drains, and only its log names the pod."""
    for controller in _pods(cluster, CONTROLLER):
        for line in reversed(cluster.log_tail(NAMESPACE, controller.name, CONTROLLER).splitlines()):
            if _HELD_POD.search(line) and nodes_named(line, [node]) == [node]:
                return line
    return ""


def _held_pods(text: str) -> list[tuple[str, str]]:
    return sorted({(namespace, pod) for pod, namespace in _HELD_POD.findall(text)})


def _free_the_drain(machine: Machine, namespaces: list[str]) -> Fix:
    budgets = [command("oc", "get", "poddisruptionbudgets", "-n", namespace) for namespace in namespaces[:3]]
    return shell(
        command("oc", "get", "pods", "-A", f"--field-selector=spec.nodeName={machine.name}"),
        *(budgets or ["oc get poddisruptionbudgets -A"]),
        purpose="Find the pod that stays, and the budget that allows no disruption.",
    ) + by_hand(
        "Give its workload another replica, repair the replicas that are not ready, or relax the budget. The drain is "
        "tried again by itself. Deleting the pod also frees the node, but takes down what the budget protects."
    )


def _repair(cluster: Cluster, machine: Machine, daemon: Pod | None, why: str, quote: Quote) -> Fix:
    if machine.state == "Unreconcilable":
        newest_last = shell(
            "oc get machineconfigs --sort-by=.metadata.creationTimestamp", purpose="The newest is last."
        )
        return newest_last + by_hand(
            "Delete the MachineConfig that asks for this change, or take the change out. Never delete one whose name "
            "starts with rendered. Such a change needs a newly installed node."
        )
    if quote.is_cause:
        return quote.fix(Speaker(cluster.installer, "oc", node=machine.name))
    if "unexpected on-disk state" in why:
        return daemon_log(machine.name, daemon) + rewrite_node(machine.name)
    fix = daemon_log(machine.name, daemon)
    fix += by_hand(
        "Mend the cause on the node, and the daemon tries again by itself. Uncordoning the node does not help."
    )
    cluster_version = optional_cluster_version(cluster)
    fix += update_fix(cluster, later_patch(cluster_version))
    return fix + NO_WAY_BACK if update_under_way(cluster_version) else fix
