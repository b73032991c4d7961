"""What `kubeadm upgrade` will make of its stored configuration: whether it reads it, and what it will overwrite."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ..._evidence.installers.kubeadm import SECTIONS
from ..._releases.kubeadm import KEEPS_OLD_REGISTRY, OLD_REGISTRY, REMOVED_CONFIG_VERSIONS, REMOVED_GATES
from ..api import FAIL, KUBERNETES, PRE, WARN, Advice, Area, Cluster, Code, Events, Examined, Finding, Fix, Gap
from ..api import Installer, NotApplicable, Option, Place, Ref, Run, Status, by_hand, cluster_check, dig, excerpt
from ..api import listed, shell
from ..common.settings.configuration import ConfigFile, Configuration
from ..common.settings.diff import diff
from ..common.settings.manifests import MIRROR_PODS, PARTS, additions, mirror_pods
from ..common.settings.refusals import is_refused
from ..common.settings.stored_config import KUBEADM_CONFIG, stored, stored_configuration
from ..common.settings.values import Settings
from ..common.target.forecasts import minor_ahead, minor_ahead_of
from ..common.target.versions import assumption, severity
from .additions import gravest_first, harm_of_losing, is_proxy

UNUSABLE = Code(
    "unusable", "kubeadm's stored configuration does not parse, or is of a version that the target refuses."
)
REMOVED_GATE = Code("removed_gate", "It sets a feature gate of kubeadm's own that the target no longer has.")
FROZEN_REGISTRY = Code("frozen_registry", "It names k8s.gcr.io, where kubeadm does not find CoreDNS.")
WILL_BE_LOST = Code("will_be_lost", "A manifest has flags, mounts or variables that the stored configuration lacks.")

_SUBJECT = Ref("ConfigMap", "kube-system", "kubeadm-config")
_SHOW = "kubectl get configmap -n kube-system kubeadm-config -o yaml"
_FIELDS = {"--": "extraArgs", "mount ": "extraVolumes", "variable ": "extraEnvs", "data folder ": "dataDir"}
_MOUNTED_ANYWAY = (Installer.pki, "/etc/ssl/certs")


@cluster_check(
    codes=[UNUSABLE, REMOVED_GATE, FROZEN_REGISTRY, WILL_BE_LOST],
    area=Area.CONTROL_PLANE,
    phases=(PRE,),
    platforms=(KUBERNETES,),
    options={
        "ignore": Option(list, (), "Flags, variables and mount paths that kubeadm's patches add, or that may go.")
    },
    uses=[MIRROR_PODS],
    part_is_enough=[KUBEADM_CONFIG],
    platform_is_enough=[MIRROR_PODS],
)
def kubeadm_config(cluster: Cluster, run: Run) -> Events:
    """The target's kubeadm can read its stored configuration, and the static pods have nothing that it would drop."""
    if not cluster.installer.runs_kubeadm:
        raise NotApplicable("kubeadm does not upgrade this cluster.")
    pods, config = mirror_pods(cluster), stored(cluster, KUBEADM_CONFIG)
    yield Examined(len(pods))
    if config is None:
        if any(additions(pod.program, pod.settings) for pod in pods) and not cluster.refusals:
            yield Gap(
                "The ConfigMap kube-system/kubeadm-config was not found, so it is not known whether the upgrade keeps "
                "what was added to the control plane's manifests.",
                f"Compare {cluster.installer.manifests} with the configuration that you give kubeadm.",
            )
        return
    # Kubespray gives kubeadm a new configuration, made from the inventory.
    if cluster.installer.reads_stored_config:
        yield from _refused(run, config)
    for program in () if config.problem else PARTS:
        kept = additions(program, stored_configuration(config, program).settings)
        yield from _edits(cluster, run, [pod for pod in pods if pod.program == program], kept)


def _refused(run: Run, config: ConfigFile) -> Events:
    def finding(code: Code, status: Status, message: str, edit: str) -> Finding:
        fix = by_hand(f"{edit} with kubectl edit.") + shell(_SHOW, purpose="To see it:")
        return Finding(code, status=status, subject=_SUBJECT, message=message, fix=fix)

    minor, version = minor_ahead(run), dig(config.document, "apiVersion", "")
    if config.problem:
        message = f"Its ClusterConfiguration {config.problem}, so kubeadm upgrade will stop."
        yield finding(UNUSABLE, FAIL, message, "Correct it")
    elif (since := REMOVED_CONFIG_VERSIONS.get(version)) and since <= minor:
        message = f"It is written as {version}, which kubeadm refuses from 1.{since}, so the upgrade will stop."
        fix = by_hand(
            "Before you replace kubeadm, save its ClusterConfiguration to a file, convert that with kubeadm config "
            "migrate, and store the result with kubeadm init phase upload-config kubeadm --config FILE."
        )
        yield Finding(UNUSABLE, status=severity(run), subject=_SUBJECT, message=message + assumption(run), fix=fix)
    gates = dig(config.document, "featureGates", {})
    if gone := [name for name, since in REMOVED_GATES.items() if name in gates and since <= minor]:
        message = f"Its featureGates name {listed(gone)}, which kubeadm 1.{minor} does not know and may refuse."
        yield finding(REMOVED_GATE, WARN, message, "Remove that")
    dns_registry = dig(config.document, "dns.imageRepository", "") or dig(config.document, "imageRepository", "")
    if dns_registry == OLD_REGISTRY and minor >= KEEPS_OLD_REGISTRY:
        message = (
            f"Its imageRepository is {OLD_REGISTRY}. kubeadm 1.{minor} takes that for a mirror and pulls "
            f"{OLD_REGISTRY}/coredns, which does not exist, so the upgrade stops."
        )
        yield finding(FROZEN_REGISTRY, WARN, message, "Set it to registry.k8s.io")


def _edits(cluster: Cluster, run: Run, pods: Sequence[Configuration], kept: Settings) -> Events:
    nodes_with: dict[str, list[str]] = defaultdict(list)
    for pod in pods:
        added, ahead = additions(pod.program, pod.settings), minor_ahead_of(pod.program, run, cluster.installer)
        found = diff(added, kept, run.options["ignore"])
        for name in (*found.lost, *found.changed):
            # To keep what the target refuses would break the upgrade. component_flags tells of it.
            if not is_refused(pod.program, name, added[name], ahead):
                nodes_with[name].append(pod.node)
    # kubeadm copies these from its own environment.
    if any(is_proxy(name) and name not in kept for name in nodes_with):
        yield Advice("The control plane has proxy variables. It keeps them only if kubeadm upgrade runs with them set.")
    names = gravest_first(name for name in nodes_with if not is_proxy(name))
    if not names:
        return
    program, nodes = pods[0].program, sorted({node for name in names for node in nodes_with[name]})
    shown = [excerpt(name, 120) + (" with another value" if name in kept else "") for name in names]
    harm = harm_of_losing(names[0]) or _harm_of_mounts(names, kept)
    yield Finding(
        WILL_BE_LOST,
        # Every upgrade writes the manifests, whatever its target. Kubespray's inventory may hold more than is stored.
        status=FAIL if harm and cluster.installer.reads_stored_config else WARN,
        subject=Ref(program),
        message=f"On {listed(nodes)}, {program}.yaml has {listed(shown, 8)}, which kubeadm-config lacks. The upgrade "
        f"writes the manifest anew, and drops that without a word. {harm}".strip(),
        fix=_keep(cluster.installer, program, names),
        details={"nodes": nodes, "settings": shown, "count": len(names)},
        affects=Ref.nodes(nodes),
    )


def _harm_of_mounts(names: Sequence[str], kept: Settings) -> str:
    def is_mounted(path: str | None, mounts: Iterable[str]) -> bool:
        return any(f"mount {path}/".startswith(f"{mount}/") for mount in mounts)

    staying = [*kept, *(f"mount {path}" for path in _MOUNTED_ANYWAY)]
    for flag, path in kept.items():
        if flag != "--audit-log-path" and is_mounted(path, names) and not is_mounted(path, staying):
            return f"The file that {excerpt(flag, 80)} names will be out of reach, so the program will not start."
    return ""


def _keep(installer: Installer, program: str, names: Sequence[str]) -> Fix:
    patches = "If a patch adds it, name it in upgrade_guard_check_options under kubeadm_config.ignore"
    if installer.writes_from_inventory:
        where = f"{installer.name}'s inventory: the *_extra_args, *_extra_volumes or kubeadm_patches"
        return by_hand(f"Put it in {where}. {patches}.")
    fields = [field for field in (_field(program, name) for name in names) if field]
    where = f"under {listed(fields, 4)} in the ConfigMap kube-system/kubeadm-config" if fields else "to a kubeadm patch"
    look = shell("kubeadm upgrade diff", on=Place.MASTER, purpose="To see what would still change:")
    return by_hand(f"Add it {where}. {patches}, and pass --patches to every kubeadm upgrade.") + look


def _field(program: str, name: str) -> str:
    if name == "--service-cluster-ip-range":
        return "networking.serviceSubnet"
    section = SECTIONS[PARTS[program]]
    return next((f"{section}.{field}" for start, field in _FIELDS.items() if name.startswith(start)), "")
