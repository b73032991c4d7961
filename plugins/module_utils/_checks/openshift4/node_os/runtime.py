"""A MachineConfig that keeps CRI-O on runc, which the target's system does not have."""

from __future__ import annotations

from ...._releases.openshift import System
from ...api import FAIL, PRE, WARN, Code, Effect, Events, Finding, Fix, Json, Part, Ref, Run, by_hand, command
from ...api import condition_is, dig, excerpt, listed, name_of, risk, shell, way_back
from ...common.openshift.fixes import after_saving, merge_patch, pools_recover
from ...common.openshift.pools import Pool
from ...common.signatures.openshift import use_crun
from ...common.target.versions import assumption, severity
from .machine_configs import MACHINE_CONFIGS, MachineConfig

RUNC_PINNED = Code(
    "runc_pinned",
    "A MachineConfig keeps runc as CRI-O's default runtime, and the target's system has no runc, so each node that "
    "is updated stays down. That is so from OKD 4.20.",
    [Effect.CANNOT_START],
    severity=[FAIL, WARN],
    fix="Before the update, delete that MachineConfig or set its ContainerRuntimeConfig to crun, and "
    "let the pools finish.",
)
# 4.17 writes one for each of its two pools, so that the update to 4.18 does not change the runtime.
_KEEPS_RUNC = "-generated-crio-default-container-runtime"


def pinned_runc(run: Run, system: System, nodes: list[Json], pools: list[tuple[Pool, list[MachineConfig]]]) -> Events:
    # A node that is up on that system has runc after all, as in an image of the cluster's own.
    proven = {
        name_of(node)
        for node in nodes
        if condition_is(node, "Ready") and "CoreOS 10." in dig(node, "status.nodeInfo.osImage", "")
    }
    pinning: dict[str, tuple[MachineConfig, str, list[Pool]]] = {}
    for pool, configs in pools:
        writers = {path: config for config in configs for path in config.runtimes}
        # CRI-O reads its drop-ins in the order of their names, and the last counts.
        path = max((path for path, config in writers.items() if config.runtimes[path]), default="")
        if (
            pool.size
            and path
            and writers[path].runtimes[path] == "runc"
            and proven.isdisjoint(m.name for m in pool.machines)
        ):
            pinning.setdefault(writers[path].name, (writers[path], path, []))[2].append(pool)
    for config, path, its_pools in pinning.values():
        yield _finding(run, system, config, path, its_pools)


def _finding(run: Run, system: System, config: MachineConfig, path: str, pools: list[Pool]) -> Finding:
    machines = [machine for pool in pools for machine in pool.machines]
    names = [machine.name for machine in machines]
    down = [] if run.phase == PRE else [machine.name for machine in machines if machine.working and not machine.ready]
    message = (
        f"The MachineConfig {config.name} makes runc CRI-O's default runtime on {listed(names) or 'its nodes'}, in "
        f"{excerpt(path, 200)}. {system.name}, the system of the new release, has only crun, so CRI-O does not start "
        f"on a node that is updated.{assumption(run)}"
    )
    fix = risk("Each of these nodes is drained and rebooted once, in turn, and its containers then run under crun.")
    fix += _unpin(config, path)
    for node in down:
        fix += use_crun(node)
    return Finding(
        RUNC_PINNED,
        status=severity(run),
        subject=Ref(MACHINE_CONFIGS.kind, name=config.name),
        message=message,
        fix=fix + pools_recover(*(pool.name for pool in pools)),
        details={"nodes": names, "count": len(names)},
        affects=Ref.parts(Part.RUNTIME, down),
        depends_on=Ref.nodes(names),
    )


def _unpin(config: MachineConfig, path: str) -> Fix:
    if config.owner:
        target = ("containerruntimeconfig", config.owner)
        crun, runc = ({"containerRuntimeConfig": {"defaultRuntime": name}} for name in ("crun", "runc"))
        return merge_patch(crun, *target) + way_back(merge_patch(runc, *target))
    if config.name.endswith(_KEEPS_RUNC):
        target = ("machineconfig", config.name)
        delete, saved = after_saving(command("oc", "delete", *target, "--timeout=60s"), *target)
        return delete + way_back(shell(f'oc create -f "{saved}"'))
    return by_hand(
        f'In the MachineConfig {config.name}, set default_runtime = "crun" in {path}, or take that line out.'
    )
