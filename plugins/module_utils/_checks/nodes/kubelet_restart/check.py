"""What on a host keeps the kubelet from coming back. It looks at these only when it starts, so they lie in wait."""

from __future__ import annotations

from ...._releases.nodes import CAN_REFUSE_CGROUP_V1, REFUSES_CGROUP_V1
from ...api import FAIL, KUBERNETES, MASTER, NODE, PRE, WARN, Advice, Cluster, ClusterObserver, Code, Effect, Events
from ...api import Examined, Finding, Fix, Host, Installer, Moment, NotApplicable, Observe, Observed, Part, Place, Ref
from ...api import Run, Withdraw, back_up, by_hand, excerpt, finding_id, host_check, listed, probes, shell, shell_file
from ...api import stays_behind
from ...common.hosts.repairs import no_swap_at_boot
from ...common.settings.configuration import Configuration
from ...common.settings.manifest_files import MANIFESTS_PROBE
from ...common.settings.stored_config import KUBELET_CONFIG, stored
from ...common.target.forecasts import minor_ahead
from ..kubelet.files import kubelet_of
from ..kubelet.rancher import kubelet_in_bundle, rancher_probes
from ..kubelet.release import first_release_since
from ..kubelet.unit import kubelet_probes, unit_settings
from .runtime import CRI_DISABLED, DRIVER_DIFFERS, RUNTIME_CONFIG_INVALID, runtime_probe, runtime_settings
from .static_pods import STATIC_POD_REFUSED, static_pods

SWAP_ON = Code(
    "swap_on",
    "Swap is on and the kubelet is set to refuse that, so it will not survive its next restart.",
    [Effect.CANNOT_START],
    severity=[FAIL, WARN],
    fix="Turn swap off and take it out of /etc/fstab, or set failSwapOn: false.",
)
SWAP_AT_BOOT = Code(
    "swap_at_boot",
    "Swap is off, but /etc/fstab turns it on at the next boot, and then the kubelet will not start.",
    severity=[WARN],
    fix="Take swap out of /etc/fstab, or set failSwapOn: false.",
)
CGROUP_V1 = Code(
    "cgroup_v1",
    "The host has cgroup v1, on which the kubelet refuses to start from 1.35.",
    [Effect.CANNOT_START],
    severity=[FAIL, WARN],
    fix="Boot the host with cgroup v2, or set failCgroupV1: false until you can.",
)
POLICY_CHANGED = Code(
    "cpu_policy_changed",
    "cpuManagerPolicy differs from the policy in the kubelet's checkpoint, so the kubelet will not start again.",
    [Effect.CANNOT_START],
    severity=[FAIL],
    fix="Set the policy back, or drain the node and remove the checkpoint.",
)

_CHECKPOINT = f"{Installer.kubelet_folder}/cpu_manager_state"
_ALLOWED = "failCgroupV1 allows this host's cgroup v1. kubeadm needs --ignore-preflight-errors=SystemVerification too."


def host_probe() -> str:
    return probes.block(shell_file(__file__, "host.sh"), checkpoint=_CHECKPOINT)


def _allows_cgroup_v1(cluster: Cluster, run: Run) -> bool:
    applies = minor_ahead(run) >= REFUSES_CGROUP_V1 and cluster.installer.reads_stored_config
    config = stored(cluster, KUBELET_CONFIG) if applies else None
    return config is not None and config.document.get("failCgroupV1") is False


def _unless_the_cluster_allows_it(observed: Observed) -> Events:
    """`kubeadm upgrade` writes the ConfigMap's failCgroupV1 on each node before the new kubelet starts."""
    for host, ids in observed.hosts.items() if observed.cluster else ():
        yield Withdraw(ids, host)
        yield Advice(_ALLOWED, host)


@host_check(
    codes=[
        SWAP_ON,
        SWAP_AT_BOOT,
        CGROUP_V1,
        DRIVER_DIFFERS,
        CRI_DISABLED,
        RUNTIME_CONFIG_INVALID,
        POLICY_CHANGED,
        STATIC_POD_REFUSED,
    ],
    platforms=(KUBERNETES,),
    roles=(MASTER, NODE),
    probes=lambda run: [*kubelet_probes(), *rancher_probes(), host_probe(), runtime_probe(), MANIFESTS_PROBE],
    observer=ClusterObserver(_allows_cgroup_v1, [KUBELET_CONFIG]),
    compare=_unless_the_cluster_allows_it,
    moments=[Moment.BEFORE_DRAIN, Moment.AFTER_NODE],
)
def kubelet_restart(host: Host, run: Run) -> Events:
    """The kubelet will survive its next restart: swap, cgroups, runtime, checkpoint and static pods suit it."""
    kubelet = kubelet_of(host) or kubelet_in_bundle(host)
    if kubelet is None or not kubelet.loads:
        raise NotApplicable("The kubelet has no unit or no sound configuration, which is for kubelet_config to judge.")
    yield Examined(1)
    if kubelet.setting("failSwapOn", "--fail-swap-on", "true") == "true" and not _unit_runs(host, "swapoff"):
        yield from _swap(host, run)
    if has_cgroup_v1(host):
        yield from _cgroup_v1(host, run, kubelet)
    yield from _cpu_policy(host, kubelet)
    if not host.installer.bundled:
        yield from runtime_settings(host, run, kubelet)
        yield from static_pods(host, run, kubelet)


def has_swap(host: Host) -> bool:
    return bool(host.said("swap"))


def has_cgroup_v1(host: Host) -> bool:
    return bool(host.said("cgroup"))


def _unit_runs(host: Host, word: str) -> bool:
    return any(key == "ExecStartPre" and word in value for key, value, _file in unit_settings(host))


def _swap(host: Host, run: Run) -> Events:
    in_fstab = [excerpt(name, 80) for name in host.said("fstab")]
    fix = by_hand("Disable any unit that turns swap on. To keep it instead, set failSwapOn: false for the kubelet.")
    if in_fstab:
        fix = no_swap_at_boot()
    # Kubespray turns swap off itself, before it restarts the kubelet.
    spared = stays_behind(host, run) or (run.phase == PRE and host.installer.writes_from_inventory)
    if has_swap(host):
        yield Finding(
            SWAP_ON,
            status=WARN if spared else FAIL,
            subject=host.subject("swap"),
            message=f"Swap is on ({listed(excerpt(name, 80) for name in host.said('swap'))}), and failSwapOn is true. "
            "So the kubelet cannot start again, and every upgrade restarts it.",
            fix=fix + shell("swapoff -a", on=Place.HOST, purpose="Then turn swap off:"),
            details={"nodes": [host.hostname]},
            affects={Ref.part(Part.KUBELET, host.name)},
            shared_fault="swap",
        )
    elif in_fstab and not spared:
        message = f"/etc/fstab turns on swap ({listed(in_fstab)}), so the kubelet will not start after a reboot."
        yield Finding(
            SWAP_AT_BOOT, status=WARN, subject=host.subject("swap"), message=message, fix=fix, shared_fault="swap"
        )


def _cgroup_v1(host: Host, run: Run, kubelet: Configuration) -> Events:
    setting, subject = kubelet.setting("failCgroupV1", "--fail-cgroupv1", ""), host.subject("cgroup")
    since = CAN_REFUSE_CGROUP_V1 if setting == "true" else REFUSES_CGROUP_V1
    refusing = first_release_since(since, host, run)
    if refusing is None:
        return
    if not refusing.installed and host.installer.writes_from_inventory:
        setting = str(host.inventory.variable("kubelet_fail_cgroup_v1")).lower()
    if setting == "false":
        if not refusing.installed and not host.installer.bundled:
            yield Advice(_ALLOWED)
        return
    finding = Finding(
        CGROUP_V1,
        status=refusing.status,
        subject=subject,
        message=f"The host has cgroup v1, on which kubelet {refusing.version} will not start.{refusing.assumption}",
        fix=_leave_cgroup_v1(host.installer),
        details={"nodes": [host.hostname]},
        affects=refusing.affects(host, subject),
        shared_fault="cgroup v1",
    )
    yield finding
    if not refusing.installed and host.installer.reads_stored_config:
        yield Observe([finding_id(kubelet_restart.id, finding)])


def _leave_cgroup_v1(installer: Installer) -> Fix:
    advice = "Boot the host with systemd.unified_cgroup_hierarchy=1, or move to a system with cgroup v2. "
    advice += "To keep cgroup v1, which is deprecated, set"
    if installer.writes_from_inventory:
        return by_hand(
            f"{advice} kubelet_fail_cgroup_v1: false in Kubespray's inventory, and add SystemVerification to "
            "kubeadm_ignore_preflight_errors."
        )
    return installer.change(Part.KUBELET, f"{advice} failCgroupV1: false", in_file=True)


def _cpu_policy(host: Host, kubelet: Configuration) -> Events:
    policy = kubelet.setting("cpuManagerPolicy", "--cpu-manager-policy", "none")
    saved = next(iter(host.said("cpu_policy")), "")
    counts = not kubelet.flag("--root-dir") and not _unit_runs(host, "cpu_manager_state")
    if counts and {policy, saved} == {"none", "static"}:
        yield Finding(
            POLICY_CHANGED,
            status=FAIL,
            subject=host.subject(_CHECKPOINT),
            message=f"cpuManagerPolicy is {policy}, but {_CHECKPOINT} has {saved}, so the kubelet cannot start again.",
            fix=by_hand(f"Set cpuManagerPolicy back to {saved}, and stop here. To keep {policy}, drain the node.")
            + shell(f"{back_up(_CHECKPOINT)} && rm {_CHECKPOINT}", on=Place.HOST)
            + host.installer.restart_kubelet(),
            details={"nodes": [host.hostname]},
            affects={Ref.part(Part.KUBELET, host.name)},
            shared_fault=policy,
        )
