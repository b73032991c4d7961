"""The operator.openshift.io objects, by which an administrator can take a component out of its operator's hands."""

from __future__ import annotations

from ..api import CLUSTER_OPERATORS, FAIL, INFRASTRUCTURES, OPENSHIFT4, PRE, WARN, Advice, Area, Cluster, Code, Effect
from ..api import Events, Examined, Finding, Json, Kind, NotApplicable, NotCarried, Note, NotPermitted, Ref, Run
from ..api import by_hand, cluster_check, command, condition, condition_is, dig, entries, excerpt, listed, name_of
from ..api import ref_of, risk, shell, trimmed, way_back
from ..common.openshift.conditions import is_recent, lasting, operator_refs, seconds_in
from ..common.openshift.fixes import after_saving, awaits, merge_patch, patch_command
from ..common.openshift.topology import flavour, is_hosted

REVISION_MINUTES = 30


def _kind(kind: str, plural: str = "", group: str = "", namespace: str = "") -> Kind[Json]:
    version = f"{group}operator.openshift.io/v1"
    return Kind(kind, plural or f"{kind.lower()}s", (version,), bool(namespace), trimmed, namespace)


# Each with its cluster operator. Unmanaged, these never report the new release.
_HOLD_THE_UPDATE = {
    _kind("Authentication"): "authentication",
    _kind("Console"): "console",
    _kind("CSISnapshotController"): "csi-snapshot-controller",
    _kind("DNS", "dnses"): "dns",
    _kind("Etcd"): "etcd",
    _kind("KubeAPIServer"): "kube-apiserver",
    _kind("KubeControllerManager"): "kube-controller-manager",
    _kind("KubeScheduler"): "kube-scheduler",
    _kind("KubeStorageVersionMigrator"): "kube-storage-version-migrator",
    _kind("Network"): "network",
    _kind("OpenShiftAPIServer"): "openshift-apiserver",
    _kind("OpenShiftControllerManager"): "openshift-controller-manager",
    _kind("ServiceCA"): "service-ca",
    _kind("Storage"): "storage",
}
CONFIGS = {
    **_HOLD_THE_UPDATE,
    _kind("ClusterCSIDriver"): "storage",
    _kind("Config", group="imageregistry."): "image-registry",
    _kind("IngressController", namespace="openshift-ingress-operator"): "ingress",
}

UNMANAGED = Code(
    "unmanaged",
    "The component's managementState is Unmanaged, so its operator leaves it at the old release. That fails where"
    " an update would wait on it for good.",
    effects=[Effect.OPERATOR_DOWN],
    severity=[FAIL, WARN],
    fix="Set managementState to Managed.",
)
OVERRIDDEN = Code(
    "unsupported_overrides",
    "The component has unsupportedConfigOverrides, with which the new release may not start.",
    severity=[WARN],
    fix="Remove the overrides, unless they are still needed.",
)
REVISIONS_DIFFER = Code(
    "revisions_differ",
    "The masters have run different revisions of a static pod for long, and the update's own revision would stop "
    "at the same place.",
    severity=[WARN],
    fix="Repair the master that is behind, or what its installer pod complains of.",
)


@cluster_check(
    codes=[UNMANAGED, OVERRIDDEN, REVISIONS_DIFFER],
    area=Area.CONTROL_PLANE,
    platforms=(OPENSHIFT4,),
    part_is_enough=[*CONFIGS, CLUSTER_OPERATORS, INFRASTRUCTURES],
)
def operator_configs(cluster: Cluster, run: Run) -> Events:
    """No component is unmanaged. Beforehand, none has unsupported overrides or masters at different revisions."""
    if is_hosted(cluster):
        raise NotApplicable("The control plane is hosted, and its management cluster configures these operators.")
    found, lacking = _read(cluster)
    yield Examined(len(found))
    for kind, item in found:
        if dig(item, "spec.managementState") == "Unmanaged":
            yield _unmanaged(kind, item)
        if run.phase == PRE and dig(item, "spec.unsupportedConfigOverrides", {}) and not flavour(cluster).is_service:
            yield _overridden(kind, item)
        if run.phase == PRE:
            yield from _revisions(cluster, kind, item)
    if lacking:
        yield Note(f"The source does not hold the operator's configuration for {listed(lacking)}.")


def _read(cluster: Cluster) -> tuple[list[tuple[Kind[Json], Json]], list[str]]:
    """Which of them exist depends on the release and its capabilities, so a source need not hold them all."""
    found, lacking = [], []
    for kind in CONFIGS:
        try:
            found += [(kind, item) for item in cluster.objects(kind)]
        except NotPermitted:
            raise
        except NotCarried:
            if kind in _HOLD_THE_UPDATE:
                lacking.append(kind.kind)
    if not found:
        raise NotCarried("The source holds none of the operators' configurations, of the group operator.openshift.io.")
    return found, lacking


def _named(kind: Kind[Json], item: Json) -> list[str]:
    """The object, as oc names it."""
    where = ("-n", kind.namespace) if kind.namespace else ()
    return [f"{kind.plural}.{kind.groups[0]}", name_of(item), *where]


def _unmanaged(kind: Kind[Json], item: Json) -> Finding:
    holds = kind in _HOLD_THE_UPDATE
    message = f"{kind.kind} {name_of(item)} is Unmanaged, so the {CONFIGS[kind]} operator leaves it at its old release"
    message += ", and an update waits on that operator for good." if holds else "."
    fix = risk("The operator then undoes what was changed by hand.")
    fix += merge_patch({"managementState": "Managed"}, *_named(kind, item))
    fix += awaits("Available", f"clusteroperator/{CONFIGS[kind]}")
    subject, affects = ref_of(kind.kind, item), operator_refs([CONFIGS[kind]])
    return Finding(
        UNMANAGED, status=FAIL if holds else WARN, subject=subject, message=message, fix=fix, affects=affects
    )


def _overridden(kind: Kind[Json], item: Json) -> Finding:
    keys = listed(excerpt(str(key), 80) for key in dig(item, "spec.unsupportedConfigOverrides", {}))
    message = f"{kind.kind} {name_of(item)} overrides {keys} in unsupportedConfigOverrides. "
    message += "The new release may not start with that, and most operators refuse a new minor while it is set."
    remove = patch_command({"spec": {"unsupportedConfigOverrides": None}}, *_named(kind, item))
    fix = risk("The operator then restarts its component without these settings.")
    fix += by_hand("Find out why they were set, and go on only if that no longer holds.")
    removal, _saved = after_saving(remove, *_named(kind, item))
    fix += removal + way_back(by_hand("Copy them back from the saved file."))
    if "UnsafeNonHA" in keys:
        fix = by_hand("This lets the cluster run on fewer than three masters. Do not remove it until it has three.")
    return Finding(OVERRIDDEN, status=WARN, subject=ref_of(kind.kind, item), message=message, fix=fix)


def _revisions(cluster: Cluster, kind: Kind[Json], item: Json) -> Events:
    nodes = entries(item, "status.nodeStatuses")
    revisions = {dig(node, "nodeName", ""): dig(node, "currentRevision", 0) for node in nodes}
    if len(set(revisions.values())) < 2:
        return
    name, newest = CONFIGS[kind], max(revisions.values())
    behind = sorted(node for node, revision in revisions.items() if revision < newest)
    operator = next(iter(cluster.having(cluster.optional(CLUSTER_OPERATORS), name_of, name)), {})
    seconds = seconds_in(cluster, condition(item, "NodeInstallerProgressing"))
    # cluster_operators judges an operator that says that it is progressing.
    if condition_is(operator, "Progressing") or is_recent(seconds, REVISION_MINUTES):
        yield Advice(f"{name} is rolling out its revision {newest}: let that end before the update begins.")
        return
    message = f"{name} has been short of its revision {newest} on {listed(behind)}{lasting(seconds)}. "
    message += "The update's own revision would stop at the same place."
    subject, namespace = ref_of(kind.kind, item), f"openshift-{name}"
    installers = command("oc", "get", "pods", "-n", namespace, "-l", "app=installer", "-o", "wide")
    fix = shell(command("oc", "describe", *_named(kind, item)), installers)
    fix += by_hand(
        "Mend what lastFailedRevisionErrors or that master's last installer pod says. The operator "
        "tries again by itself."
    )
    yield Finding(
        REVISIONS_DIFFER,
        status=WARN,
        subject=subject,
        message=message,
        fix=fix,
        details={"nodes": behind},
        depends_on=Ref.nodes(behind),
    )
