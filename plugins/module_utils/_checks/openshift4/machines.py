"""The Machine API: machines that have failed or hang, and the health checks that would delete a rebooting one."""

from __future__ import annotations

from ..api import CLUSTER_VERSIONS, FAIL, INFRASTRUCTURES, MACHINE_CONFIG_POOLS, NODES, OPENSHIFT4, PRE, WARN, Advice
from ..api import Area, Cluster, Code, Effect, Events, Examined, Finding, Fix, Json, Kind, NotApplicable, Option, Ref
from ..api import Run, annotations_of, as_choice, by_hand, cluster_check, command, condition, condition_is, counted, dig
from ..api import entries, excerpt, is_control_plane, labels_of, name_of, ref_of, risk, sentence, shell, trimmed, verify
from ..api import way_back
from ..common.openshift.conditions import is_recent, lasting, message_of
from ..common.openshift.topology import flavour, is_hosted
from ..common.openshift.update import optional_cluster_version, update_under_way

NAMESPACE, PAUSED = "openshift-machine-api", "cluster.x-k8s.io/paused"
_V1, _BETA = ("machine.openshift.io/v1",), ("machine.openshift.io/v1beta1",)
MACHINES = Kind("Machine", "machines", _BETA, True, trimmed, NAMESPACE)
HEALTH_CHECKS = Kind("MachineHealthCheck", "machinehealthchecks", _BETA, True, trimmed, NAMESPACE)
CONTROL_PLANE_SETS = Kind("ControlPlaneMachineSet", "controlplanemachinesets", _V1, True, trimmed, NAMESPACE)
_SHOW_MACHINES = verify(shell(f"oc get machines.machine.openshift.io -n {NAMESPACE}"))
_PROGRESS = ("Drainable", "Drained", "Terminable", "InstanceExists")

FAILED = Code(
    "failed",
    "The Machine has failed, and the Machine API does not try it again. That fails for a master that is gone, and"
    " otherwise warns.",
    effects=[Effect.NODE_DOWN],
    severity=[FAIL, WARN],
    fix="Mend the cause, and delete the Machine so that its set makes another. For a master, follow the procedure for"
    " replacing an unhealthy etcd member.",
)
STUCK = Code(
    "stuck",
    "The Machine has been coming or going for too long, so the update may lack a node or meet the same blocked drain.",
    severity=[WARN],
    fix="Approve its certificate request or free its drain, whichever it waits for.",
)
REPLACING_MASTERS = Code(
    "replacing_masters",
    "The ControlPlaneMachineSet is replacing masters, and an update would restart etcd's members at the same time.",
    severity=[WARN],
    fix="Let the replacement finish before you update.",
)
NOT_PAUSED = Code(
    "health_check_not_paused",
    "A MachineHealthCheck may take a node that reboots for the update for dead, and replace it.",
    severity=[WARN],
    fix="Pause the MachineHealthCheck until the update has ended.",
)
STILL_PAUSED = Code(
    "health_check_paused",
    "A MachineHealthCheck is still paused after the update, so it repairs no machine.",
    severity=[WARN],
    fix="Remove its annotation cluster.x-k8s.io/paused.",
)


@cluster_check(
    codes=[FAILED, STUCK, REPLACING_MASTERS, NOT_PAUSED, STILL_PAUSED],
    area=Area.NODES,
    platforms=(OPENSHIFT4,),
    needs=[MACHINES, HEALTH_CHECKS],
    part_is_enough=[CONTROL_PLANE_SETS, NODES, CLUSTER_VERSIONS, INFRASTRUCTURES, MACHINE_CONFIG_POOLS],
    options={"stuck_minutes": Option(int, 30, "How long a Machine may take to come or go.")},
)
def machines(cluster: Cluster, run: Run) -> Events:
    """No Machine has failed or hangs, and MachineHealthChecks are paused for the update and no longer."""
    if is_hosted(cluster):
        raise NotApplicable("The control plane is hosted, and its management cluster has the Machines.")
    found, health_checks = cluster.optional(MACHINES) or [], cluster.optional(HEALTH_CHECKS) or []
    yield Examined(len(found) + len(health_checks))
    ready = {name_of(node): node for node in cluster.optional(NODES) or [] if condition_is(node, "Ready")}
    # Some bare-metal installers never tie the masters' Machines to their nodes.
    masters_are_up = sum(map(is_control_plane, ready.values())) >= sum(map(_is_master, found))
    for machine in found:
        phase = dig(machine, "status.phase", "")
        if phase == "Deleting" or dig(machine, "metadata.deletionTimestamp"):
            yield from _stuck(cluster, run, machine, "Deleting", "deletionTimestamp")
        elif phase == "Failed":
            yield _failed(machine, is_up=dig(machine, "status.nodeRef.name", "") in ready)
        elif phase != "Running" and not (_is_master(machine) and masters_are_up):
            yield from _stuck(cluster, run, machine, phase or "unprovisioned", "creationTimestamp")
    for control_plane_set in cluster.optional(CONTROL_PLANE_SETS) or []:
        yield from _control_plane_set(control_plane_set)
    # A service pauses and resumes its own.
    if not flavour(cluster).is_service:
        for health_check in filter(_watches_readiness, health_checks):
            yield from _pause(cluster, run, health_check)


def _is_master(machine: Json) -> bool:
    return labels_of(machine).get("machine.openshift.io/cluster-api-machine-role") == "master"


def _machine_set(machine: Json) -> str:
    return labels_of(machine).get("machine.openshift.io/cluster-api-machineset", "")


def _oc(verb: str, kind: Kind[Json], item: Json, *more: str) -> Fix:
    return shell(command("oc", verb, f"{kind.plural}.machine.openshift.io", name_of(item), "-n", NAMESPACE, *more))


def _failed(machine: Json, is_up: bool) -> Finding:
    node = dig(machine, "status.nodeRef.name", "")
    why = sentence(excerpt(dig(machine, "status.errorMessage", "") or dig(machine, "status.errorReason", "")))
    message = f"The Machine {name_of(machine)} has failed, and is not tried again: {why or 'it gives no reason.'}"
    fix = _oc("describe", MACHINES, machine)
    if is_up:
        message += f" Its node {node} still runs."
        fix += by_hand("Find out why its instance is not found. Deleting the Machine would remove the node.")
    elif _is_master(machine):
        fix += risk(
            "Deleting a master's Machine while etcd is short of members can lose quorum. Take an etcd backup first."
        )
        fix += by_hand("Do not just delete it: follow the procedure for replacing an unhealthy etcd member.")
    elif machine_set := _machine_set(machine):
        fix += risk("Deleting the Machine deletes its instance, if it has one, with its disks.")
        fix += by_hand(
            f"Mend the cause, in the cloud or in the providerSpec of the MachineSet {machine_set}, which "
            "then replaces it."
        )
        delete = _oc("delete", MACHINES, machine, "--timeout=10m")
        # One that had a node may still hold data.
        fix += (as_choice(f"If {node} is gone for good:", delete) if node else delete) + _SHOW_MACHINES
    else:
        fix += by_hand("No MachineSet replaces it. Mend the cause, save the Machine, delete it and create it anew.")
    return Finding(
        FAILED,
        status=FAIL if _is_master(machine) and not is_up else WARN,
        subject=ref_of(MACHINES.kind, machine),
        message=message,
        fix=fix,
        affects=Ref.nodes([] if is_up else [node]),
        shared_fault=_machine_set(machine),
    )


def _stuck(cluster: Cluster, run: Run, machine: Json, phase: str, since: str) -> Events:
    seconds = cluster.age(dig(machine, f"metadata.{since}"))
    if is_recent(seconds, run.options["stuck_minutes"]):
        return
    unmet = [condition(machine, kind) for kind in _PROGRESS if condition_is(machine, kind, "False")]
    why = next(filter(None, map(message_of, unmet)), "") or dig(machine, "status.errorMessage", "")
    message = f"The Machine {name_of(machine)} has been {excerpt(phase, 40)}{lasting(seconds)}"
    message += f": {sentence(excerpt(why))}" if why else "."
    fix = _oc("describe", MACHINES, machine)
    if phase == "Deleting":
        message += " What holds up its drain may hold up the update's."
        fix += by_hand("Free what its conditions name: a pod's disruption budget, or a hook in spec.lifecycleHooks.")
    else:
        message += " It has no node to take the pods of a drained one."
        fix += shell("oc get csr", purpose="A machine that has booted may wait for its certificate:")
        fix += by_hand(
            "Approve its request with oc adm certificate approve. If there is none, read the machine's console."
        )
    subject, fault = ref_of(MACHINES.kind, machine), f"{_machine_set(machine)} {phase}" if _machine_set(machine) else ""
    yield Finding(STUCK, status=WARN, subject=subject, message=message, fix=fix + _SHOW_MACHINES, shared_fault=fault)


def _control_plane_set(item: Json) -> Events:
    wanted, updated = dig(item, "spec.replicas", 0), dig(item, "status.updatedReplicas", 0)
    if dig(item, "spec.state") == "Inactive" or not dig(item, "status", {}) or updated >= wanted:
        return
    tally = f"{updated} of {counted(wanted, 'master')} match the ControlPlaneMachineSet"
    if dig(item, "spec.strategy.type") == "OnDelete":
        yield Advice(f"{tally}. The others are replaced only when they are deleted.")
        return
    message = f"Only {tally}, so it is replacing the others. An update at the same time restarts etcd's members too."
    fix = by_hand("Let it finish first.") + _oc("describe", CONTROL_PLANE_SETS, item)
    subject = ref_of(CONTROL_PLANE_SETS.kind, item)
    yield Finding(REPLACING_MASTERS, status=WARN, subject=subject, message=message, fix=fix)


def _watches_readiness(health_check: Json) -> bool:
    """The built-in one acts only on a spot instance's notice, which no reboot gives."""
    kinds = {dig(entry, "type", "") for entry in entries(health_check, "spec.unhealthyConditions")}
    return dig(health_check, "status.expectedMachines", 0) > 0 and kinds != {"Terminating"}


def _pause(cluster: Cluster, run: Run, item: Json) -> Events:
    subject, is_paused = ref_of(HEALTH_CHECKS.kind, item), PAUSED in annotations_of(item)
    watched = counted(dig(item, "status.expectedMachines", 0), "machine")
    if run.phase == PRE and not is_paused:
        message = f"The MachineHealthCheck {subject.name} watches {watched}, and is not paused. "
        message += "It may take a node that reboots for the update for dead, and replace it."
        fix = by_hand("Pause it until the update has ended:") + _oc("annotate", HEALTH_CHECKS, item, f"{PAUSED}=")
        fix += way_back(_oc("annotate", HEALTH_CHECKS, item, f"{PAUSED}-"))
        yield Finding(NOT_PAUSED, status=WARN, subject=subject, message=message, fix=fix)
    elif run.phase != PRE and is_paused and not _has_reboots_to_come(cluster):
        message = f"The MachineHealthCheck {subject.name} is still paused, so none of its {watched} is ever repaired."
        fix = risk("It then replaces each of its machines whose node is not Ready.")
        fix += _oc("annotate", HEALTH_CHECKS, item, f"{PAUSED}-")
        yield Finding(STILL_PAUSED, status=WARN, subject=subject, message=message, fix=fix)


def _has_reboots_to_come(cluster: Cluster) -> bool:
    pools = cluster.optional(MACHINE_CONFIG_POOLS) or []
    behind = any(dig(p, "status.updatedMachineCount", 0) < dig(p, "status.machineCount", 0) for p in pools)
    return behind or bool(update_under_way(optional_cluster_version(cluster)))
