"""Why a machine-config daemon gave up on its node."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial

from ...api import PODS, QUOTED, Cluster, Finding, Fix, Part, Pod, Ref, Status, by_hand, command, excerpt, listed
from ...api import sentence, shell
from ...common.logs.quote import Quote, quote_line
from ...common.openshift.conditions import nodes_named
from ...common.openshift.pools import MASTER, Machine
from ...common.openshift.update import CLUSTER_VERSION
from ...common.signatures.signature import Program, Speaker
from .codes import DRAIN_FAILED, NODE_DEGRADED, NODE_UNRECONCILABLE

NAMESPACE = "openshift-machine-config-operator"
DAEMON, CONTROLLER = "machine-config-daemon", "machine-config-controller"
OPERATOR_PODS = PODS.where(namespace=NAMESPACE)

_FORCE_FILE = "/run/machine-config-daemon-force"
_GAVE_UP = re.compile(r"Marking (?:Degraded|Unreconcilable) due to: *(.+)")
_LOGGED_ERROR = re.compile(r"\b[EF]\d{4} [\d:.]+ +\d+ \S+\] (.+)")
_DRAIN = re.compile(r"failed to drain|drain failed|error when evicting", re.IGNORECASE)
# The drain library has worded this in several ways, and the oldest leave out the namespace.
_HELD_POD = re.compile(
    r'(?:evicting|waiting for) pods?[ /]\\?"([a-z0-9.-]+)\\?"(?: (?:-n|in namespace) \\?"([a-z0-9-]+)\\?")?'
)


def stuck_node(cluster: Cluster, machine: Machine, pool: str, status: Status) -> Finding:
    daemon = next((pod for pod in _pods(cluster, DAEMON) if pod.node == machine.name), None)
    why = machine.reason or _last_complaint(cluster, daemon)
    quote = _quote(why)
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
        fix, fault = _free_the_drain(machine, namespaces), f"{pool} {sorted({namespace for namespace, _pod in held})}"
        return finding(DRAIN_FAILED, message=message, fix=fix, details=details, depends_on=held_by, shared_fault=fault)
    reason = sentence(quote.line) or "neither the node nor the daemon's log says why."
    message = f"{node} cannot apply its machine config ({machine.state}): {reason} {quote.cause}".strip()
    code = NODE_DEGRADED if machine.state == "Degraded" else NODE_UNRECONCILABLE
    fix = daemon_log(machine.name, daemon) + _repair(cluster, machine, why, quote)
    fault = excerpt(machine.reason.replace(machine.name, ""))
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


def _pods(cluster: Cluster, app: str) -> list[Pod]:
    pods = [pod for pod in cluster.optional(OPERATOR_PODS) or [] if pod.name.startswith(f"{app}-")]
    return sorted(pods, key=lambda pod: pod.created, reverse=True)


def _last_complaint(cluster: Cluster, daemon: Pod | None) -> str:
    if daemon is None:
        return ""
    for pattern in (_GAVE_UP, _LOGGED_ERROR):
        for previous in (False, True):
            if found := pattern.findall(cluster.log_tail(NAMESPACE, daemon.name, DAEMON, previous)):
                return found[-1]
    return ""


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
        purpose="Find the pod that stays, then relax its budget or add a replica. The drain is retried by itself.",
    )


def _repair(cluster: Cluster, machine: Machine, why: str, quote: Quote) -> Fix:
    if machine.state == "Unreconcilable":
        return shell("oc get machineconfigs", purpose="Revert or delete the MachineConfig that asks for this change.")
    if quote.is_cause and "mismatch for file" not in why:
        return quote.fix(Speaker(cluster.installer, "oc"))
    if "unexpected on-disk state" in why:
        force = command("oc", "debug", f"node/{machine.name}", "--", "chroot", "/host", "touch", _FORCE_FILE)
        advice = "A file was changed on the node. Restore it, or have the daemon overwrite it and reboot with:"
        return by_hand(f"{advice} {force}")
    return by_hand("Fix the cause on the node; the daemon retries by itself. Uncordoning the node does not help.")
