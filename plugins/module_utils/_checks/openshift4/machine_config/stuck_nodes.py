"""Why a machine-config daemon gave up on its node."""

from __future__ import annotations

import re
from dataclasses import replace

from ...._evidence.installers.openshift import OpenShift4
from ...api import PODS, QUOTED, Cluster, Finding, Part, Pod, Ref, Status, command, excerpt, listed, sentence
from ...common.logs.quote import Quote, quote_line
from ...common.openshift.conditions import nodes_named
from ...common.openshift.pools import MASTER, Machine
from ...common.openshift.update import CLUSTER_VERSION
from ...common.signatures.signature import Program, Speaker
from .codes import DRAIN_FAILED, NODE_DEGRADED, NODE_UNRECONCILABLE

NAMESPACE, DAEMON, CONTROLLER = (
    "openshift-machine-config-operator",
    "machine-config-daemon",
    "machine-config-controller",
)
OPERATOR_PODS = PODS.where(namespace=NAMESPACE)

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
    if _DRAIN.search(why):
        held = _held_pods(why) or _held_pods(_drain_failure(cluster, machine.name))
        pods = ["/".join(filter(None, pair)) for pair in held]
        details |= {"pods": pods, "namespaces": sorted({namespace for namespace, _pod in held if namespace})}
        holding = f" It could not evict {listed(pods)}." if pods else ""
        message = f"{node} cannot be drained, so it cannot be updated: {sentence(quote.line)}{holding}"
        held_by = {subject, *(Ref("Pod", namespace, pod) for namespace, pod in held)}
        held_by |= set() if held else {Ref.part(Part.DRAIN, machine.name)}
        return Finding(
            DRAIN_FAILED,
            status=status,
            subject=subject,
            message=message,
            fix=_drain_remedy(machine, held),
            details=details,
            affects=affects,
            depends_on=held_by,
            shared_fault=f"{pool} {sorted({namespace for namespace, _pod in held})}",
        )
    reason = sentence(quote.line) or "neither the node nor the daemon's log says why."
    message = f"{node} cannot apply its machine config ({machine.state}): {reason} {quote.cause}".strip()
    code = NODE_DEGRADED if machine.state == "Degraded" else NODE_UNRECONCILABLE
    remedy, fault = _remedy(machine, daemon, why, quote), excerpt(machine.reason.replace(machine.name, ""))
    return Finding(
        code,
        status=status,
        subject=subject,
        message=message,
        fix=remedy,
        details=details,
        affects=affects,
        shared_fault=fault,
    )


def _quote(why: str) -> Quote:
    """After a failed update of the system, the daemon appends what ostree said. That is the better cause."""
    whole, root = (quote_line(text, Program.MACHINE_CONFIG) for text in (why, why.partition("possible root cause:")[2]))
    return replace(root, line=whole.line) if root.is_cause else whole


def daemon_log_command(node: str, daemon: Pod | None = None) -> str:
    logs = command("oc", "logs", "-n", NAMESPACE, "-c", DAEMON, "--tail=50")
    if daemon:
        return f"{logs} {command(daemon.name)}"
    selectors = ("-l", f"k8s-app={DAEMON}", f"--field-selector=spec.nodeName={node}")
    return f'{logs} "$({command("oc", "get", "pods", "-n", NAMESPACE, *selectors, "-o", "name")})"'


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


def _drain_remedy(machine: Machine, held: list[tuple[str, str]]) -> str:
    namespaces = sorted({namespace for namespace, _pod in held if namespace})
    budgets = [command("oc", "get", "poddisruptionbudgets", "-n", namespace) for namespace in namespaces[:3]]
    return "\n".join(
        [
            "# Find the pod that stays, then relax its budget or add a replica. The drain is retried by itself.",
            command("oc", "get", "pods", "-A", f"--field-selector=spec.nodeName={machine.name}"),
            *(budgets or ["oc get poddisruptionbudgets -A"]),
        ]
    )


def _remedy(machine: Machine, daemon: Pod | None, why: str, quote: Quote) -> str:
    if machine.state == "Unreconcilable":
        advice = "# Revert or delete the MachineConfig that asks for this change.\noc get machineconfigs"
    elif quote.is_cause and "mismatch for file" not in why:
        advice = f"# {str(quote.fix(Speaker(OpenShift4(), 'oc'))).removeprefix('# ')}"
    elif "unexpected on-disk state" in why:
        force = ("oc", "debug", f"node/{machine.name}", "--", "chroot", "/host", "touch")
        advice = "# A file was changed on the node. Restore it, or have the daemon overwrite it and reboot with:\n"
        advice += f"# {command(*force, '/run/machine-config-daemon-force')}"
    else:
        advice = "# Fix the cause on the node; the daemon retries by itself. Uncordoning the node does not help."
    return f"{daemon_log_command(machine.name, daemon)}\n{advice}"
