"""KubeVirt's virtual machines that must be migrated off a node, and cannot be."""

from __future__ import annotations

from dataclasses import dataclass

from ..api import CONTROL_PLANE, FAIL, KUBERNETES, NODES, OPENSHIFT4, PRE, WARN, Advice, Cluster, Code, Effect, Events
from ..api import Examined, Finding, Gap, Json, Kind, NotApplicable, Ref, Run, Status, as_choice, by_hand, cluster_check
from ..api import command, condition, condition_is, dig, is_control_plane, is_cordoned, labels_of, listed, name_of
from ..api import ref_of, shell, trimmed
from ..common.coverage import add_on_objects, require_several_nodes
from ..common.openshift.conditions import quoted


@dataclass(frozen=True)
class Instance:
    ref: Ref
    node: str
    strategy: str
    # Why it cannot be migrated, if it runs and cannot be.
    obstacle: str


def _parse_instance(item: Json) -> Instance:
    is_held = dig(item, "status.phase") not in ("Succeeded", "Failed") and condition_is(item, "LiveMigratable", "False")
    return Instance(
        ref_of("VirtualMachineInstance", item),
        dig(item, "status.nodeName", ""),
        dig(item, "spec.evictionStrategy", ""),
        quoted(condition(item, "LiveMigratable"), 200) if is_held else "",
    )


INSTANCES = Kind("VirtualMachineInstance", "virtualmachineinstances", ("kubevirt.io/v1",), True, _parse_instance)
KUBEVIRTS = Kind("KubeVirt", "kubevirts", ("kubevirt.io/v1",), True, trimmed)

CANNOT_MIGRATE = Code(
    "cannot_migrate",
    "A virtual machine may leave its node only by live migration, and cannot be migrated. So a drain never ends.",
    effects=[Effect.DRAIN_BLOCKED],
    severity=[FAIL, WARN],
    fix="With its owner, stop it for the upgrade, or give it the evictionStrategy LiveMigrateIfPossible.",
)


@cluster_check(
    codes=[CANNOT_MIGRATE], platforms=(OPENSHIFT4, KUBERNETES), uses=[INSTANCES], part_is_enough=[KUBEVIRTS, NODES]
)
def virtual_machines(cluster: Cluster, run: Run) -> Events:
    """No KubeVirt virtual machine holds up a drain. After an upgrade, only those on cordoned nodes count."""
    nodes = {name_of(node): node for node in cluster.detail(NODES)}
    in_use = any("kubevirt.io/schedulable" in labels_of(node) for node in nodes.values())
    instances = add_on_objects(cluster, INSTANCES, in_use)
    if not instances:
        raise NotApplicable("There is no sign of a virtual machine.")
    require_several_nodes(cluster)
    yield Examined(len(instances))
    held = [one for one in instances if one.obstacle and (run.phase == PRE or is_cordoned(nodes.get(one.node, {})))]
    default = _default_strategy(cluster) if any(not one.strategy for one in held) else ""
    by_strategy = [(one.strategy or default, one) for one in held]
    for one in (one for strategy, one in by_strategy if strategy == "LiveMigrate"):
        is_drained = run.scope != CONTROL_PLANE or is_control_plane(nodes.get(one.node, {}))
        yield _cannot_migrate(one, FAIL if is_drained else WARN)
    if stopped := [one.ref.name for strategy, one in by_strategy if strategy in ("None", "LiveMigrateIfPossible")]:
        yield Advice(f"A drain shuts down the virtual machines that cannot be migrated: {listed(stopped)}.")
    if undecided := [one.ref.name for strategy, one in by_strategy if not strategy]:
        yield Gap(f"{listed(undecided)} cannot be migrated, and the cluster's eviction strategy is not to be seen.")


def _default_strategy(cluster: Cluster) -> str:
    found = cluster.optional(KUBEVIRTS)
    return dig(found[0], "spec.configuration.evictionStrategy", "None") if found else ""


def _cannot_migrate(instance: Instance, status: Status) -> Finding:
    ref = instance.ref
    message = f"The virtual machine {ref.name} has the eviction strategy LiveMigrate, and cannot be migrated, so "
    message += f"{instance.node or 'its node'} cannot be drained: {instance.obstacle}"
    fix = by_hand("Ask its owner to restart it with the evictionStrategy LiveMigrateIfPossible.")
    fix += as_choice(
        "Or, with their consent, shut it down:", shell(command("virtctl", "stop", ref.name, "-n", ref.namespace))
    )
    details, affects = {"nodes": [instance.node]}, Ref.nodes([instance.node])
    return Finding(
        CANNOT_MIGRATE, status=status, subject=ref, message=message, fix=fix, details=details, affects=affects
    )
