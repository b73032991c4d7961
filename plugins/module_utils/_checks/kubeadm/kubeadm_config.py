"""What `kubeadm upgrade` will make of its stored configuration: whether it reads it, and what it will overwrite."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ..._evidence.installers.kubeadm import SECTIONS
from ..._releases.coredns import KNOWN_THROUGH as COREDNS_KNOWN_THROUGH
from ..._releases.coredns import oldest_coredns
from ..._releases.kubeadm import KEEPS_OLD_REGISTRY, OLD_REGISTRY, OWN_ITEMS, REMOVED_CONFIG_VERSIONS, REMOVED_GATES
from ..api import DEPLOYMENTS, FAIL, KUBERNETES, PRE, WARN, Advice, Area, Cluster, Code, Effect, Events, Examined
from ..api import Finding, Fix, Gap, Installer, NotApplicable, Option, Place, Ref, Run, Status, Version, by_hand
from ..api import cluster_check, dig, entries, excerpt, format_time, listed, name_of, shell, verify
from ..common.settings.configuration import ConfigFile, Configuration
from ..common.settings.diff import diff
from ..common.settings.edits import data_edit
from ..common.settings.manifests import MIRROR_PODS, PARTS, additions, image_version, mirror_pods, tag_version
from ..common.settings.refusals import is_refused
from ..common.settings.stored_config import KUBEADM_CONFIG, set_stored, stored, stored_configuration
from ..common.settings.values import Settings
from ..common.target.forecasts import minor_ahead, minor_ahead_of
from ..common.target.versions import assumption, severity
from .additions import gravest_first, harm_of_losing, is_proxy
from .storing import store_flags

UNUSABLE = Code(
    "unusable",
    "kubeadm's stored configuration does not parse, or is of a version that the target refuses.",
    severity=[FAIL, WARN],
    fix="Correct the document, or convert it with kubeadm config migrate while you still have the old kubeadm.",
)
REMOVED_GATE = Code(
    "removed_gate",
    "kubeadm's stored configuration sets a feature gate of kubeadm's own that the target no longer has.",
    severity=[WARN],
    fix="Remove the gate from featureGates in the ConfigMap kube-system/kubeadm-config.",
)
FROZEN_REGISTRY = Code(
    "frozen_registry",
    "kubeadm's stored configuration names k8s.gcr.io, where kubeadm does not find CoreDNS.",
    severity=[WARN],
    fix="Set imageRepository to registry.k8s.io in the ConfigMap kube-system/kubeadm-config.",
)
WILL_BE_LOST = Code(
    "will_be_lost",
    "A manifest has flags, mounts or variables that kubeadm's stored configuration lacks. The upgrade writes the "
    "manifest anew, and drops them.",
    severity=[FAIL, WARN],
    fix="Add them to the ConfigMap kube-system/kubeadm-config, or to a patch that every kubeadm upgrade is given.",
)
OTHER_DATA_FOLDER = Code(
    "other_data_folder",
    "kubeadm's stored configuration names another folder for etcd than the one that etcd runs on. The upgrade would "
    "start it on other data.",
    severity=[FAIL],
    fix="Set etcd.local.dataDir in the ConfigMap kube-system/kubeadm-config to the folder that is in use.",
)
NEVER_READ = Code(
    "never_read",
    "kubeadm's stored configuration was given flags or values that no master runs with yet. The upgrade would be "
    "the first to try them.",
    explained_by=[Effect.SETTING_REFUSED],
    severity=[WARN],
    fix="See that the change is meant, and try it in one master's manifest first.",
)
GOES_BACK = Code(
    "goes_back",
    "The upgrade would replace etcd or CoreDNS with an older version.",
    severity=[WARN],
    fix="Set the imageTag in the ConfigMap kube-system/kubeadm-config to the tag that runs.",
)

_SUBJECT = Ref("ConfigMap", "kube-system", "kubeadm-config")
_SHOW = "kubectl get configmap -n kube-system kubeadm-config -o yaml"
_FIELDS = {"--": "extraArgs", "mount ": "extraVolumes", "variable ": "extraEnvs", "data folder ": "dataDir"}
_DATA_FIELD = "etcd.local.dataDir"
_APART = (
    f"The members run on different folders, and {_DATA_FIELD} holds for all of them. Move their data to one path, one "
    "member at a time, or give the odd ones a kubeadm patch for --data-dir and the volume etcd-data."
)
_MOUNTED_ANYWAY = (Installer.pki, "/etc/ssl/certs")
_KEY_FILES = "--service-account-key-file"


_EDIT = KUBEADM_CONFIG.view(data_edit)
_DEPLOYMENTS = DEPLOYMENTS.where(namespace="kube-system")


@cluster_check(
    codes=[UNUSABLE, REMOVED_GATE, FROZEN_REGISTRY, WILL_BE_LOST, OTHER_DATA_FOLDER, NEVER_READ, GOES_BACK],
    area=Area.CONTROL_PLANE,
    phases=(PRE,),
    platforms=(KUBERNETES,),
    options={
        "ignore": Option(list, (), "Flags, variables and mount paths that kubeadm's patches add, or that may go.")
    },
    uses=[MIRROR_PODS],
    part_is_enough=[KUBEADM_CONFIG, _EDIT, _DEPLOYMENTS],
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
        stored_settings = stored_configuration(config, program).settings
        kept, running = additions(program, stored_settings), [pod for pod in pods if pod.program == program]
        if _KEY_FILES in stored_settings:
            kept = {**kept, _KEY_FILES: stored_settings[_KEY_FILES]}
        yield from _edits(cluster, run, config, running, kept)
        if cluster.installer.reads_stored_config and running:
            yield from _other_data_folder(run, running, kept)
            yield from _never_read(cluster, run, running, stored_settings)
    if cluster.installer.reads_stored_config and not config.problem:
        yield from _going_back(cluster, run, config, pods)


def _other_data_folder(run: Run, pods: Sequence[Configuration], kept: Settings) -> Events:
    """For members on the usual folder. One on any other has an addition, which `_edits` judges."""
    usual = [pod for pod in pods if not any(name.startswith("data folder ") for name in pod.surroundings)]
    nodes = sorted(pod.node for pod in usual if pod.flag("--data-dir"))
    for name in diff({}, kept, run.options["ignore"]).gained if nodes else ():
        if name.startswith("data folder "):
            yield Finding(
                OTHER_DATA_FOLDER,
                status=FAIL,
                subject=_SUBJECT,
                message=f"Its etcd.local.dataDir is {excerpt(name.split(' ', 2)[2], 120)}, but on {listed(nodes)} etcd "
                f"runs on {Installer.etcd_data}. The upgrade starts etcd on the former, with old data or none.",
                fix=set_stored(_DATA_FIELD, Installer.etcd_data) if len(usual) == len(pods) else by_hand(_APART),
                affects=Ref.nodes(nodes),
            )


def _untried(pod: Configuration, stored_settings: Settings, ignored: Sequence[str]) -> set[str]:
    """The flags that the upgrade will change. One that replaces an edit of the manifest is for `_edits`."""
    found, stored_flags = diff(pod.settings, stored_settings, ignored), {_flag_of(name) for name in stored_settings}
    displaced = (name for name in found.lost if name in OWN_ITEMS and _flag_of(name) in stored_flags)
    changed = found.changed.keys() - additions(pod.program, pod.settings).keys() - {_KEY_FILES}
    return {name for name in (*found.gained, *changed, *displaced) if name.startswith("--")}


def _flag_of(name: str) -> str:
    return name.partition("=")[0]


def _never_read(cluster: Cluster, run: Run, pods: Sequence[Configuration], stored_settings: Settings) -> Events:
    """The manifests tell a change from a touch: no restart brings the ConfigMap to them, only an upgrade."""
    edit = next(iter(cluster.detail(_EDIT)), None)
    names = sorted(set.intersection(*(_untried(pod, stored_settings, run.options["ignore"]) for pod in pods)))
    flags = [excerpt(name, 120) for name in names]

    def in_words(name: str) -> str:
        if name not in stored_settings:
            return f"{_flag_of(name)} without {name.partition('=')[2]}"
        return excerpt(name, 120) + (" at its new value" if name in pods[0].settings else "")

    if edit and not edit.by_installer and flags:
        yield Finding(
            NEVER_READ,
            status=WARN,
            subject=Ref(pods[0].program),
            message=f"{edit.manager} changed kubeadm-config at {format_time(edit.time)}, and no {pods[0].program} runs "
            f"with {listed(map(in_words, names), 6)} yet. The upgrade will be the first to try that.",
            fix=by_hand("See that the change is meant. To try it, put it in one master's manifest."),
            depends_on={Ref(pods[0].program, name=flag) for flag in flags},
        )


def _going_back(cluster: Cluster, run: Run, config: ConfigFile, pods: Sequence[Configuration]) -> Events:
    """Against a pinned tag, or else against the minor of CoreDNS that the target's kubeadm brings."""
    coredns = [
        image_version(container)
        for item in cluster.detail(_DEPLOYMENTS)
        for container in entries(item, "spec.template.spec.containers")
        if name_of(item) == container.get("name") == "coredns" and not dig(config.document, "dns.disabled")
    ]
    minor = minor_ahead(run)
    brought = oldest_coredns(minor) if (1, minor) <= COREDNS_KNOWN_THROUGH else None
    etcd = [pod.version for pod in pods if pod.program == "etcd"]
    for name, field, running, default in (
        ("etcd", "etcd.local.imageTag", etcd, None),
        ("CoreDNS", "dns.imageTag", coredns, brought and Version(brought.major, brought.minor)),
    ):
        tag = dig(config.document, field, "")
        coming = tag_version(tag) if tag else default
        if coming and (newer := next((one for one in running if one and one.is_after(coming)), None)):
            why = f"{field} in kubeadm-config is" if tag else f"kubeadm 1.{minor} brings"
            yield Finding(
                GOES_BACK,
                status=WARN,
                subject=Ref(name.lower()),
                message=f"{name} runs at {newer}, but {why} {coming}. The upgrade may take it back to that.",
                fix=by_hand(f"Set {field} in the ConfigMap kube-system/kubeadm-config to the tag that runs."),
            )


def _refused(run: Run, config: ConfigFile) -> Events:
    def finding(code: Code, status: Status, message: str, edit: str) -> Finding:
        fix = by_hand(f"{edit} under its key ClusterConfiguration.") + shell(_SHOW, purpose="To see it:")
        return Finding(code, status=status, subject=_SUBJECT, message=message, fix=fix)

    minor, version = minor_ahead(run), dig(config.document, "apiVersion", "")
    if config.problem:
        message = f"Its ClusterConfiguration {config.problem}, so kubeadm upgrade will stop."
        yield finding(UNUSABLE, FAIL, message, "Correct the document")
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
        yield finding(REMOVED_GATE, WARN, message, f"Remove {listed(gone)} from featureGates")
    dns_registry = dig(config.document, "dns.imageRepository", "") or dig(config.document, "imageRepository", "")
    if dns_registry == OLD_REGISTRY and minor >= KEEPS_OLD_REGISTRY:
        message = (
            f"Its imageRepository is {OLD_REGISTRY}. kubeadm 1.{minor} takes that for a mirror and pulls "
            f"{OLD_REGISTRY}/coredns, which does not exist, so the upgrade stops."
        )
        field = "dns.imageRepository" if dig(config.document, "dns.imageRepository") else "imageRepository"
        # Only the default registry is known to keep CoreDNS in a folder of its own.
        fix = set_stored(field, "registry.k8s.io" if field == "imageRepository" else "registry.k8s.io/coredns")
        yield Finding(FROZEN_REGISTRY, status=WARN, subject=_SUBJECT, message=message, fix=fix)


def _edits(cluster: Cluster, run: Run, config: ConfigFile, pods: Sequence[Configuration], kept: Settings) -> Events:
    nodes_with: dict[str, list[str]] = defaultdict(list)
    for pod in pods:
        added, ahead = additions(pod.program, pod.settings), minor_ahead_of(pod.program, run, cluster.installer)
        # kubeadm writes this flag once. A second value is a key that still verifies tokens.
        if " " in pod.settings.get(_KEY_FILES, ""):
            added = {**added, _KEY_FILES: pod.settings[_KEY_FILES]}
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
        fix=_keep(cluster.installer, config, pods, names),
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


def _keep(installer: Installer, config: ConfigFile, pods: Sequence[Configuration], names: Sequence[str]) -> Fix:
    patches = "If a patch adds it, name it in upgrade_guard_check_options under kubeadm_config.ignore"
    if installer.writes_from_inventory:
        where = f"{installer.name}'s inventory: the *_extra_args, *_extra_volumes or kubeadm_patches"
        return by_hand(f"Put it in {where}. {patches}.")
    program, fix = pods[0].program, Fix()
    if folder := next((name for name in names if name.startswith("data folder ")), ""):
        fix = _keep_data_folder(config, pods, folder.split(" ", 2)[2])
        names = [name for name in names if not name.startswith("data folder ")]
    if not names:
        return fix
    fields = [field for field in (_field(program, name) for name in names) if field]
    where = f"under {listed(fields, 4)} in the ConfigMap kube-system/kubeadm-config" if fields else "to a kubeadm patch"
    is_new = all(name not in stored_configuration(config, program).settings for name in names)
    if (
        is_new
        and all(field.endswith(".extraArgs") for field in fields)
        and (copy := store_flags(config.document, pods, names))
    ):
        fix += copy
    else:
        fix += by_hand(f"Add {listed(names, 8)} {where}. {patches}, and pass --patches to every kubeadm upgrade.")
    # It compares the other three manifests, and never etcd's.
    if program != "etcd":
        fix += verify(shell("kubeadm upgrade diff", on=Place.MASTER, purpose="This shows what would still change."))
    return fix


def _keep_data_folder(config: ConfigFile, pods: Sequence[Configuration], folder: str) -> Fix:
    if not all(f"data folder {folder}" in pod.surroundings for pod in pods):
        return by_hand(_APART)
    # With any other --data-dir, the data lies somewhere below the folder.
    is_whole = all(pod.settings.get("--data-dir", folder).rstrip("/") in (folder, Installer.etcd_data) for pod in pods)
    if is_whole and dig(config.document, _DATA_FIELD):
        return set_stored(_DATA_FIELD, folder)
    return by_hand(
        f"In the ConfigMap kube-system/kubeadm-config, set {_DATA_FIELD} to the folder of the node that holds etcd's "
        f"member/, which is {folder} or lies below it."
    )


def _field(program: str, name: str) -> str:
    if name == "--service-cluster-ip-range":
        return "networking.serviceSubnet"
    section = SECTIONS[PARTS[program]]
    return next((f"{section}.{field}" for start, field in _FIELDS.items() if name.startswith(start)), "")
