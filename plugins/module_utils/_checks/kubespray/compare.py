"""Hold each host's variables against the stored configuration and against its Node."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from ..api import NODES, PRE, WARN, Cluster, ClusterObserver, Code, Events, Finding, Fix, Host, Json, NotCarried
from ..api import Observed, Ref, Run, Unreadable, bounded, by_hand, dig, edit_config_map, name_of, parse_version
from ..api import replacement
from ..common.settings.stored_config import KUBEADM_CONFIG, PROXY_CONFIG, stored
from .codes import DIFFERS, WRONG_NAME, WRONG_VERSION

_REPOSITORY = "imageRepository"
# Each stored setting, with the variables that give it. The first that is set counts.
_SETTINGS = {
    _REPOSITORY: (KUBEADM_CONFIG, ["kubeadm_image_repo", "kube_image_repo"]),
    "networking.serviceSubnet": (KUBEADM_CONFIG, ["kube_service_addresses"]),
    "networking.podSubnet": (KUBEADM_CONFIG, ["kube_pods_subnet"]),
    "networking.dnsDomain": (KUBEADM_CONFIG, ["dns_domain", "cluster_name"]),
    "mode": (PROXY_CONFIG, ["kube_proxy_mode"]),
}
_OF_NODE = ("kube_override_hostname", "container_manager", "containerd_version", "crio_version")
_NAMES = (*_OF_NODE, *(name for _, names in _SETTINGS.values() for name in names))
# Anything else is none of these settings, and could hold a login.
_PLAIN = re.compile(r"[\w./:-]{1,253}", re.ASCII)


def describe(host: Host) -> Json:
    """The compared variables that the inventory sets. One whose value is not known, or not plain, is empty."""
    names = host.inventory.names()
    values = {name: str(host.inventory.variable(name) or "") for name in _NAMES if name in names}
    if str(host.inventory.variable("ipv4_stack")).lower() == "false":
        values |= {"kube_service_addresses": "", "kube_pods_subnet": ""}
    if host.inventory.variable("cloud_provider") == "aws":
        values.setdefault("kube_override_hostname", "")
    return {name: value if _PLAIN.fullmatch(value) else "" for name, value in values.items()}


def _collect(cluster: Cluster, run: Run) -> Json | None:
    if run.phase != PRE or run.node or not cluster.installer.runs_kubeadm:
        return None
    settings, runtimes = {}, {}
    # Other checks report what cannot be read.
    with contextlib.suppress(NotCarried, Unreadable):
        for node in cluster.objects(NODES):
            runtimes[name_of(node)] = bounded(dig(node, "status.nodeInfo.containerRuntimeVersion", ""), 80)
        for setting, (kind, _) in _SETTINGS.items():
            if (config := stored(cluster, kind)) and (value := dig(config.document, setting, "")):
                settings[setting] = [config.path, bounded(value, 253)]
    return {"settings": settings, "runtimes": runtimes}


OBSERVER = ClusterObserver(_collect, uses=[NODES, KUBEADM_CONFIG, PROXY_CONFIG])


def compare(observed: Observed) -> Events:
    for host, variables in observed.hosts.items() if observed.cluster else ():
        yield from _settings(host, variables, observed.cluster["settings"])
        runtimes, node = observed.cluster["runtimes"], observed.node_of.get(host)
        if node in runtimes:
            yield from _runtime(host, variables, runtimes[node])
            # Where it is empty, a cloud provider names the Node.
            if (name := variables.get("kube_override_hostname", host).lower()) and name not in runtimes:
                yield _wrong_name(host, name, str(node))


def _settings(host: str, variables: Mapping[str, str], settings: Json) -> Iterator[Finding]:
    for setting, (path, value) in settings.items():
        name = next((name for name in _SETTINGS[setting][1] if name in variables), "")
        wanted = variables.get(name)
        # With two stacks, a subnet is one of two.
        if not wanted or wanted in value.split(","):
            continue
        message = f"{name} is {wanted}, but {setting} in {path} is {value}. "
        if setting == _REPOSITORY:
            message += "Kubespray fetches the images from the first, and kubeadm then asks for those of the second."
            edit = f"s/^{_REPOSITORY}:.*/{_REPOSITORY}: {replacement(wanted)}/"
            purpose = f"If the inventory is right, store its value before the upgrade. Otherwise set {name} to {value}."
            fix = edit_config_map(
                "kubectl", "kube-system", "kubeadm-config", "ClusterConfiguration", edit, purpose=purpose
            )
        else:
            message += "The upgrade will apply the inventory's value to the running cluster."
            fix = by_hand(f"Unless you mean to change that now, set {name} to {value.split(',')[0]} in the inventory.")
        yield _finding(DIFFERS, host, name, message, fix)


def _runtime(host: str, variables: Mapping[str, str], runtime: str) -> Iterator[Finding]:
    running, _, version = runtime.replace("cri-o", "crio").partition("://")
    manager, name = variables.get("container_manager"), f"{running}_version"
    if manager and running and manager != running:
        message = f"container_manager is {manager}, but the node runs {running}. The upgrade will replace its runtime."
        fix = by_hand(f"Unless you mean to change that now, set container_manager to {running} in the inventory.")
        yield _finding(DIFFERS, host, "container_manager", message, fix)
    elif (pinned := parse_version(variables.get(name))) and (now := parse_version(version)) and now.is_after(pinned):
        message = f"{name} is {pinned}, so the upgrade will take the node's runtime back from {now}."
        fix = by_hand(f"Remove {name} from the inventory, or set it to {now} or later.")
        yield _finding(WRONG_VERSION, host, name, message, fix)


def _wrong_name(host: str, name: str, node: str) -> Finding:
    message = (
        f"The host's Node is {node}, but Kubespray goes by {name}. "
        "It will not find the Node to drain it, and will start the kubelet under the other name."
    )
    fix = by_hand(f"Call the host {node} in the inventory, or set kube_override_hostname={node} for it.")
    return replace(_finding(WRONG_NAME, host, "hostname", message, fix), shared_fault="")


def _finding(code: Code, host: str, variable: str, message: str, fix: Fix) -> Finding:
    subject = Ref.on_host(host, variable)
    return Finding(code, status=WARN, subject=subject, message=message, fix=fix, host=host, shared_fault=variable)
