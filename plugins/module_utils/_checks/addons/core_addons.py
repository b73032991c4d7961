"""kube-proxy and CoreDNS, which no kubelet upgrades and which are easily forgotten."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._formats.images import version_of
from ..._releases.coredns import oldest_coredns
from ..._releases.skew import allowed_skew
from ..api import DAEMON_SETS, FAIL, FOREVER, KUBERNETES, NODES, PODS, POST, SYSTEM_PODS, WARN, Advice, Area, Cluster
from ..api import Code, Events, Examined, Finding, Fix, Gap, NotApplicable, Note, Pod, Run, Version, by_hand
from ..api import cluster_check, command, kubelet_version, name_of, shell
from ..common.target.step import Step, step_of
from ..common.target.versions import assumption, policy_severity, stated_target
from .programs import WORKLOADS, Program, programs

PROXY_SKEW = Code(
    "proxy_skew",
    "kube-proxy is newer than the API server, or too far behind it or the target.",
    severity=[FAIL, WARN],
    fix="Bring kube-proxy to the API server's minor, with the tool that installed it.",
)
LEFT_BEHIND = Code(
    "left_behind",
    "kube-proxy, or kubeadm's CoreDNS, was not upgraded with the control plane.",
    unfinished=True,
    area=Area.PROGRESS,
    severity=[FAIL, WARN],
    fix="Finish the upgrade of every control-plane node, or upgrade the add-on with the tool that installed it.",
)
_PROXY = "kube-proxy"


@cluster_check(
    codes=[PROXY_SKEW, LEFT_BEHIND],
    area=Area.NODES,
    platforms=[KUBERNETES],
    part_is_enough=[*WORKLOADS, SYSTEM_PODS, NODES],
)
def core_addons(cluster: Cluster, run: Run) -> Events:
    """kube-proxy is within the supported distance of the API server, and with kubeadm's CoreDNS follows an upgrade."""
    step, reached = step_of(cluster, run), _reached_target(cluster, run)
    system = list(programs(cluster, "kube-system"))
    proxies = [program for program in system if program.container == _PROXY] or _proxy_pods(cluster)
    # Other installers pin a CoreDNS of their own choosing.
    is_kubeadm = cluster.installer.reads_stored_config
    dns = [program for program in system if program.workload.name == program.container == "coredns" and is_kubeadm]
    static = [pod for pod in cluster.optional(SYSTEM_PODS) or () if pod.mirror and pod.name.startswith(f"{_PROXY}-")]
    passed_over = list(_passed_over(cluster, run, static)) if run.phase == POST and cluster.installer.bundled else []
    yield Examined(len(proxies) + len(dns) + len(passed_over))
    yield from passed_over
    for proxy in proxies:
        if proxy.version and proxy.version.major == 1:
            yield from _proxy(cluster, run, step, proxy, proxy.version, reached)
        else:
            yield Note(f"The image of {proxy.workload} does not show its version of Kubernetes.")
    for coredns in dns:
        if reached and coredns.version:
            yield from _coredns(cluster, step, coredns, coredns.version)
    if not proxies and not (cluster.covers(DAEMON_SETS, "kube-system") or cluster.covers(PODS, "kube-system")):
        yield Gap("The source holds neither the DaemonSets nor the pods of kube-system, so kube-proxy is not seen.")
    elif not (proxies or dns or passed_over):
        raise NotApplicable("There is no kube-proxy that is upgraded apart from its node.")


def _proxy_pods(cluster: Cluster) -> list[Program]:
    """One for each version. A static pod at its kubelet's minor moves with the node, which version_skew judges."""
    kubelets = {name_of(node): kubelet_version(node) for node in cluster.optional(NODES) or ()}
    by_version: dict[Version | None, Program] = {}
    for pod in sorted(cluster.optional(SYSTEM_PODS) or (), key=lambda pod: pod.name):
        for image in (one.image for one in pod.containers if one.name == _PROXY and not pod.finished):
            version, kubelet = version_of(image), kubelets.get(pod.node)
            if not (pod.mirror and version and kubelet and version.series == kubelet.series):
                by_version.setdefault(version, Program(pod.workload, _PROXY, image, version))
    return list(by_version.values())


def _passed_over(cluster: Cluster, run: Run, static: Sequence[Pod]) -> Iterator[Finding]:
    """Those that a patch release left behind their own kubelet. The pod is Ready, and the node shows as upgraded."""
    kubelets = {name_of(node): kubelet_version(node) for node in cluster.optional(NODES) or ()}
    for pod in static:
        version, kubelet = version_of(pod.containers[0].image) if pod.containers else None, kubelets.get(pod.node)
        if version and kubelet and version.series == kubelet.series and version.release < kubelet.release:
            yield Finding(
                LEFT_BEHIND,
                status=FAIL if stated_target(run) else WARN,
                subject=pod.ref,
                message=f"kube-proxy on {pod.node} is {version}, although that node was upgraded to {kubelet}.",
                fix=cluster.installer.upgrade_static_proxy(pod.node) or cluster.installer.upgrade_node(pod.node),
                details={"nodes": [pod.node]},
                patience=FOREVER if stated_target(run) else 0,
                shared_fault=_PROXY,
            )


def _reached_target(cluster: Cluster, run: Run) -> Version | None:
    """The add-ons' turn comes once the control plane is there."""
    target = stated_target(run) if run.phase == POST else None
    return target if target and not target.is_after(cluster.kubernetes_version) else None


def _proxy(cluster: Cluster, run: Run, step: Step, proxy: Program, version: Version, reached: Version | None) -> Events:
    fix = _upgrade(cluster, proxy, _PROXY)
    allowed = allowed_skew(KUBERNETES, step.goal, version.minor)
    start = f"kube-proxy is {version}, "
    # A capture may show only the kubelets' version, which the control plane and kube-proxy are ahead of for a while.
    if version.minor > step.now + (not cluster.live):
        message = f"{start}which is newer than the API server's 1.{step.now} and not supported."
        yield Finding(PROXY_SKEW, status=FAIL, subject=proxy.workload, message=message, fix=fix)
    elif step.now - version.minor > allowed:
        message = f"{start}and at most {allowed} minors behind the API server's 1.{step.now} are supported."
        yield Finding(PROXY_SKEW, status=FAIL, subject=proxy.workload, message=message, fix=fix)
    elif step.goal - version.minor > allowed and version.minor < step.now:
        message = f"{start}which an API server at 1.{step.goal} does not support. Upgrade it first.{assumption(run)}"
        yield Finding(PROXY_SKEW, status=policy_severity(run), subject=proxy.workload, message=message, fix=fix)
    elif version.minor < step.now and not reached:
        yield Advice(f"{start}behind the API server's 1.{step.now} but still supported.")
    elif reached and reached.is_after(version) and cluster.installer.upgrades_proxy:
        message = f"{start}but the upgrade was to bring it to {reached}."
        yield Finding(LEFT_BEHIND, status=FAIL, subject=proxy.workload, message=message, fix=fix, patience=FOREVER)
    elif version.minor < step.now:
        message = f"{start}behind the API server's 1.{step.now}. That is still supported, but limits later upgrades."
        yield Finding(LEFT_BEHIND, status=WARN, subject=proxy.workload, message=message, fix=fix)


def _coredns(cluster: Cluster, step: Step, coredns: Program, version: Version) -> Events:
    if (oldest := oldest_coredns(step.now)) and oldest.is_after(version):
        message = f"CoreDNS is {version}, but kubeadm 1.{step.now} installs {oldest} or later, unless it is pinned."
        yield Finding(
            LEFT_BEHIND,
            status=WARN,
            subject=coredns.workload,
            message=message,
            fix=_upgrade(cluster, coredns, "coredns"),
        )


def _upgrade(cluster: Cluster, program: Program, addon: str) -> Fix:
    installer, workload, server = cluster.installer, program.workload, cluster.kubernetes_version
    # One of another name, such as that for Windows nodes, is not the installer's.
    is_own = installer.managed or workload.name == addon or workload.kind == PODS.kind
    if is_own and (fix := installer.upgrade_addon(addon, server)):
        return fix
    if workload.kind == PODS.kind and installer.rewrites_manifests:
        return installer.upgrade_node()
    show = command(cluster.cli, "get", workload.kind.lower(), "-n", workload.namespace, workload.name, "-o", "wide")
    return by_hand(
        f"Bring the image of its container {program.container} to {server}, with the tool that installed it."
    ) + shell(show)
