"""Nodes whose operating system the release does not update: RHEL workers, and images of the cluster's own."""

from __future__ import annotations

from functools import partial

from ..._formats.selectors import LabelIndex
from ..api import CLUSTER_OPERATORS, FAIL, INFRASTRUCTURES, MACHINE_CONFIG_POOLS, NODES, OPENSHIFT4, PRE, WARN, Advice
from ..api import Area, Cluster, Code, Effect, Events, Examined, Finding, Json, Kind, NotApplicable, Ref, Run, Version
from ..api import annotations_of, by_hand, cluster_check, command, condition, condition_is, dig, excerpt
from ..api import kubelet_version, labels_of, listed, name_of, ref_of, shell, trimmed
from ..common.coverage import add_on_objects
from ..common.openshift.conditions import quoted
from ..common.openshift.pools import Pool, read_pools
from ..common.openshift.topology import is_hosted, is_rhel_worker, rhel_upgrade
from ..common.target.versions import assumption, severity

WITHOUT_RHEL = Version(4, 19)
_GROUP = "machineconfiguration.openshift.io"
_ROLE = f"{_GROUP}/role"


def _parse_config(item: Json) -> Json:
    """Without its files, which are large and hold credentials."""
    return {"metadata": dig(trimmed(item), "metadata", {}), "image": dig(item, "spec.osImageURL", "")}


# A rendered config has no role.
MACHINE_CONFIGS = Kind("MachineConfig", "machineconfigs", (f"{_GROUP}/v1",), False, _parse_config, label_selector=_ROLE)
OS_BUILDS = Kind("MachineOSBuild", "machineosbuilds", (f"{_GROUP}/v1", f"{_GROUP}/v1alpha1"), False, trimmed)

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
    codes=[RHEL_REMOVED, RHEL_WORKERS, IMAGE_PINNED, BUILD_FAILED],
    area=Area.NODES,
    platforms=(OPENSHIFT4,),
    needs=[NODES],
    uses=[MACHINE_CONFIGS, OS_BUILDS],
    part_is_enough=[MACHINE_CONFIG_POOLS, CLUSTER_OPERATORS, INFRASTRUCTURES],
)
def node_os(cluster: Cluster, run: Run) -> Events:
    """The update reaches each node's operating system: no RHEL worker, pinned image or failed image build."""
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
    pinning = list(filter(_pins_an_image, cluster.objects(MACHINE_CONFIGS))) if run.phase == PRE or behind else []
    for config, reached in zip(pinning, _nodes_of_each(pinning, pools), strict=True):
        names = reached if run.phase == PRE else [name for name in reached if name in behind]
        if names or (run.phase == PRE and not (nodes and pools)):
            yield _pinned(run, config, names)


def _rhel(cluster: Cluster, run: Run, names: list[str]) -> Events:
    target = run.require_target()
    if cluster.version.series >= WITHOUT_RHEL.series:
        return
    finding = partial(Finding, subject=Ref("Nodes", name="rhel"), details={"nodes": names, "count": len(names)})
    message = f"The update leaves the kubelet and CRI-O of RHEL workers as they are: {listed(names)}."
    if target.series >= WITHOUT_RHEL.series:
        message = f"{WITHOUT_RHEL} no longer supports package-based RHEL, which runs on {listed(names)}."
        advice = "Add CoreOS workers in their place. Then drain and delete each of these:"
        fix = shell("oc get nodes -l node.openshift.io/os_id=rhel", purpose=advice)
        yield finding(RHEL_REMOVED, status=severity(run), message=message + assumption(run), fix=fix)
    elif target.series > cluster.version.series:
        fix = by_hand(f"Plan this for when the control plane is at {target}.") + rhel_upgrade(names)
        yield finding(RHEL_WORKERS, status=WARN, message=message, fix=fix)
    else:
        yield Advice(f"{message} Run openshift-ansible's playbooks/upgrade.yml for them afterwards.")


def _pins_an_image(config: Json) -> bool:
    """The operator's own configs name the release's image, or one that it goes on to rebuild."""
    own = (f"{_GROUP}/generated-by-controller-version", f"{_GROUP}/pre-built-image")
    return bool(config["image"]) and annotations_of(config).keys().isdisjoint(own)


def _nodes_of_each(configs: list[Json], pools: list[Pool]) -> list[list[str]]:
    index = LabelIndex(map(labels_of, configs))
    nodes: list[list[str]] = [[] for _ in configs]
    for pool in pools:
        selector = dig(pool.item, "spec.machineConfigSelector", {}) or {"matchLabels": {_ROLE: pool.name}}
        for position in index.positions(selector):
            nodes[position] += [machine.name for machine in pool.machines]
    return nodes


def _pinned(run: Run, config: Json, nodes: list[str]) -> Finding:
    name = name_of(config)
    message = f"The MachineConfig {name} pins {listed(nodes) or 'its nodes'} to {excerpt(config['image'], 200)}. "
    message += "An update leaves their operating system and kubelet as they are, while their pool reports success."
    when = "When the control plane is updated, set" if run.phase == PRE else "Set"
    advice = f"{when} osImageURL to an image built on the new release's, or delete the MachineConfig. Either reboots."
    return Finding(
        IMAGE_PINNED,
        status=WARN if run.phase == PRE else FAIL,
        subject=Ref(MACHINE_CONFIGS.kind, name=name),
        message=message,
        fix=shell(command("oc", "edit", "machineconfig", name), purpose=advice),
        details={"nodes": nodes},
        affects=Ref.nodes(nodes),
    )


def _builds(builds: list[Json]) -> Events:
    by_age = sorted(builds, key=lambda build: dig(build, "metadata.creationTimestamp", ""))
    for config, build in {dig(build, "spec.machineOSConfig.name", ""): build for build in by_age}.items():
        for kind in [kind for kind in ("Failed", "Interrupted") if condition_is(build, kind)][:1]:
            pool = labels_of(build).get(f"{_GROUP}/target-machine-config-pool", config)
            message = f"The newest image build for the pool {pool} ended as {kind}, so its nodes take no update: "
            rebuild = command("oc", "annotate", "machineosconfig", config, f"{_GROUP}/rebuild=")
            look = shell(command("oc", "describe", "machineosbuild", name_of(build)))
            yield Finding(
                BUILD_FAILED,
                status=FAIL,
                subject=ref_of(OS_BUILDS.kind, build),
                message=message + quoted(condition(build, kind)),
                fix=look + shell(rebuild, purpose="Fix the cause, and build again:"),
                affects={Ref("MachineConfigPool", name=pool)},
            )
