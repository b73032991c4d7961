"""Nodes whose operating system the release does not update: RHEL workers, pinned images and runtimes."""

from __future__ import annotations

from collections import defaultdict
from functools import partial

from ...._releases.openshift import WITHOUT_RHEL_WORKERS, system_of
from ...api import CLUSTER_OPERATORS, FAIL, INFRASTRUCTURES, MACHINE_CONFIG_POOLS, NODES, OPENSHIFT4, PRE, WARN, Advice
from ...api import Area, Cluster, Code, Effect, Events, Examined, Finding, Json, Kind, NotApplicable, Ref, Run, Version
from ...api import by_hand, cluster_check, command, condition, condition_is, dig, excerpt, kubelet_version, labels_of
from ...api import listed, name_of, ref_of, risk, shell, trimmed, verify
from ...common.coverage import add_on_objects
from ...common.openshift.conditions import quoted
from ...common.openshift.fixes import pools_recover
from ...common.openshift.pools import read_pools
from ...common.openshift.topology import is_hosted, is_rhel_worker, rhel_upgrade
from ...common.target.versions import assumption, severity
from .machine_configs import GROUP, MACHINE_CONFIGS, MachineConfig, configs_by_pool
from .runtime import RUNC_PINNED, pinned_runc

OS_BUILDS = Kind("MachineOSBuild", "machineosbuilds", (f"{GROUP}/v1", f"{GROUP}/v1alpha1"), False, trimmed)

RHEL_REMOVED = Code(
    "rhel_removed",
    "The target no longer supports workers that run package-based RHEL.",
    severity=[FAIL, WARN],
    fix="Add CoreOS workers, and then drain and delete the RHEL workers.",
)
RHEL_WORKERS = Code(
    "rhel_workers",
    "An update leaves the kubelet and CRI-O of RHEL workers as they are.",
    severity=[WARN],
    fix="Run openshift-ansible's upgrade playbook for them once the control plane is updated.",
)
IMAGE_PINNED = Code(
    "image_pinned",
    "A MachineConfig's osImageURL keeps nodes on an old system image, while their pool reports success.",
    [Effect.POOL_BEHIND],
    severity=[FAIL, WARN],
    fix="Set osImageURL to an image that is built on the new release's, or delete the MachineConfig.",
)
BUILD_FAILED = Code(
    "build_failed",
    "The newest build of a pool's own system image has failed, so its nodes take no update.",
    [Effect.NODE_STUCK],
    severity=[FAIL],
    fix="Correct what the build complains of, and ask for a rebuild.",
)


@cluster_check(
    codes=[RHEL_REMOVED, RHEL_WORKERS, IMAGE_PINNED, RUNC_PINNED, BUILD_FAILED],
    area=Area.NODES,
    platforms=(OPENSHIFT4,),
    needs=[NODES],
    uses=[MACHINE_CONFIGS, OS_BUILDS],
    part_is_enough=[MACHINE_CONFIG_POOLS, CLUSTER_OPERATORS, INFRASTRUCTURES],
)
def node_os(cluster: Cluster, run: Run) -> Events:
    """The update reaches each node's system: no RHEL worker, pinned image, missing runtime or failed image build."""
    if is_hosted(cluster):
        raise NotApplicable("The control plane is hosted, and its management cluster updates the nodes.")
    nodes, pools = cluster.optional(NODES) or [], read_pools(cluster, {})
    yield Examined(len(nodes))
    if run.phase == PRE and (rhel := sorted(name_of(node) for node in nodes if is_rhel_worker(node))):
        yield from _rhel(cluster, run, rhel)
    yield from _builds(add_on_objects(cluster, OS_BUILDS))
    # Afterwards a pinned image matters only where it has kept a kubelet back.
    server = Version(*cluster.kubernetes_version.series)
    behind = {name_of(node) for node in nodes if (kubelet := kubelet_version(node)) and server.is_after(kubelet)}
    system = system_of(run.target or cluster.version, is_okd="okd" in cluster.version.suffix)
    without_runc = system if system and not system.has_runc else None
    configs = cluster.objects(MACHINE_CONFIGS) if run.phase == PRE or behind or without_runc else []
    by_pool = configs_by_pool(configs, pools)
    if without_runc:
        yield from pinned_runc(run, without_runc, nodes, by_pool)
    reached: defaultdict[str, list[str]] = defaultdict(list)
    for pool, its_configs in by_pool:
        for config in (config for config in its_configs if config.pinned_image):
            reached[config.name] += [m.name for m in pool.machines if run.phase == PRE or m.name in behind]
    for config in (config for config in configs if config.pinned_image):
        if reached[config.name] or (run.phase == PRE and not (nodes and pools)):
            yield _pinned(run, config, reached[config.name])


def _rhel(cluster: Cluster, run: Run, names: list[str]) -> Events:
    target = run.require_target()
    if cluster.version.series >= WITHOUT_RHEL_WORKERS.series:
        return
    finding = partial(
        Finding,
        subject=Ref("Nodes", name="rhel"),
        details={"nodes": names, "count": len(names)},
        depends_on=Ref.nodes(names),
    )
    message = f"The update leaves the kubelet and CRI-O of RHEL workers as they are: {listed(names)}."
    if target.series >= WITHOUT_RHEL_WORKERS.series:
        message = f"{WITHOUT_RHEL_WORKERS} no longer supports package-based RHEL, which runs on {listed(names)}."
        fix = risk("What pods keep on the disks of these nodes is lost with them.")
        fix += by_hand(
            "Add CoreOS workers in their place. Then drain one at a time with oc adm drain, remove it with oc delete "
            f"node, and switch it off: {listed(names, 50)}."
        )
        fix += verify(shell("oc get nodes -o wide", purpose="Every OS-IMAGE says CoreOS."))
        yield finding(RHEL_REMOVED, status=severity(run), message=message + assumption(run), fix=fix)
    elif target.series > cluster.version.series:
        fix = by_hand(f"Plan this for when the control plane is at {target}.") + rhel_upgrade(names)
        yield finding(RHEL_WORKERS, status=WARN, message=message, fix=fix)
    else:
        yield Advice(f"{message} Run openshift-ansible's playbooks/upgrade.yml for them afterwards.")


def _pinned(run: Run, config: MachineConfig, nodes: list[str]) -> Finding:
    name = config.name
    message = f"The MachineConfig {name} pins {listed(nodes) or 'its nodes'} to {excerpt(config.pinned_image, 200)}. "
    message += "An update leaves their operating system and kubelet as they are, while their pool reports success."
    when = "When the control plane is updated, set" if run.phase == PRE else "Set"
    fix = risk("Either change drains and reboots each of these nodes. Without the image, they lose what it adds.")
    fix += by_hand(
        f"{when} spec.osImageURL of the MachineConfig {name} to an image that is built on the new release's, or delete "
        "the MachineConfig."
    )
    fix += shell(
        "oc adm release info --image-for=rhel-coreos",
        purpose="It prints the base image of the release that the cluster runs.",
    )
    return Finding(
        IMAGE_PINNED,
        status=WARN if run.phase == PRE else FAIL,
        subject=Ref(MACHINE_CONFIGS.kind, name=name),
        message=message,
        fix=fix + pools_recover(),
        details={"nodes": nodes},
        affects=Ref.nodes(nodes),
    )


def _builds(builds: list[Json]) -> Events:
    by_age = sorted(builds, key=lambda build: dig(build, "metadata.creationTimestamp", ""))
    for config, build in {dig(build, "spec.machineOSConfig.name", ""): build for build in by_age}.items():
        for kind in [kind for kind in ("Failed", "Interrupted") if condition_is(build, kind)][:1]:
            pool = labels_of(build).get(f"{GROUP}/target-machine-config-pool", config)
            message = f"The newest image build for the pool {pool} ended as {kind}, so its nodes take no update: "
            rebuild = command("oc", "annotate", "--overwrite", "machineosconfig", config, f"{GROUP}/rebuild=")
            look = shell(command("oc", "describe", "machineosbuild", name_of(build)))
            yield Finding(
                BUILD_FAILED,
                status=FAIL,
                subject=ref_of(OS_BUILDS.kind, build),
                message=message + quoted(condition(build, kind)),
                fix=look
                + by_hand(f"Correct the Containerfile or the secrets that the MachineOSConfig {config} names.")
                + shell(rebuild, purpose="Then build again.")
                + verify(shell("oc get machineosbuilds")),
                affects={Ref("MachineConfigPool", name=pool)},
            )
