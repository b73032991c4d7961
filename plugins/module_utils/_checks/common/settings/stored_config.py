"""The configuration that kubeadm keeps in the cluster, and from which each upgrade writes the nodes' files."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from ...._formats.arguments import Flag
from ...._formats.config_files import parse_config
from ...api import CONFIG_MAPS, Cluster, Json, Kind, Version, dig, entries, name_of
from .manifests import Settings, data_folder, mounts_and_variables, tag_version

SECTIONS = {
    "kube-apiserver": "apiServer",
    "kube-controller-manager": "controllerManager",
    "kube-scheduler": "scheduler",
    "etcd": "etcd.local",
}
_DOCUMENT_KEYS = ("ClusterConfiguration", "kubelet", "config.conf", "config")


@dataclass(frozen=True)
class Stored:
    """A ConfigMap that holds one program's configuration."""

    name: str
    document: Json
    # Why there is no document.
    problem: str = ""

    @property
    def place(self) -> str:
        return f"the ConfigMap kube-system/{self.name}"


def _parse(item: Json) -> Stored:
    data = dig(item, "data", {})
    document, problem = parse_config(next((str(data[key]) for key in _DOCUMENT_KEYS if key in data), ""))
    if isinstance(document, dict):
        return Stored(name_of(item), document)
    return Stored(name_of(item), {}, problem or "is not a configuration")


def _named(name: str) -> Kind[Stored]:
    return CONFIG_MAPS.where(namespace="kube-system", name=name).view(_parse)


KUBEADM_CONFIG, KUBELET_CONFIG = _named("kubeadm-config"), _named("kubelet-config")
# EKS has the second name.
PROXY_CONFIG, EKS_PROXY_CONFIG = _named("kube-proxy"), _named("kube-proxy-config")


def stored(cluster: Cluster, kind: Kind[Stored]) -> Stored | None:
    return next(iter(cluster.optional(kind) or ()), None)


def pinned_etcd(cluster: Cluster) -> Version | None:
    """The version that kubeadm gives etcd whatever the target. Kubespray sets that anew each time."""
    config = stored(cluster, KUBEADM_CONFIG) if cluster.installer.reads_stored_config else None
    return tag_version(dig(config.document, "etcd.local.imageTag", "")) if config else None


def stored_settings(config: Json, program: str) -> Settings:
    """What a ClusterConfiguration has kubeadm give the program."""
    section = dig(config, SECTIONS[program], {})
    # A mapping up to v1beta3, and a list since.
    pairs = list(dig(section, "extraArgs", {}).items())
    pairs += [(entry.get("name"), entry.get("value")) for entry in entries(section, "extraArgs")]
    extra = [Flag(f"--{name}".replace("_", "-"), _as_argument(value)) for name, value in pairs]
    implied = [flag for flag in _implied(config, program) if flag.name not in {one.name for one in extra}]
    others = mounts_and_variables(entries(section, "extraVolumes"), entries(section, "extraEnvs"))
    return Settings([*implied, *extra], others | data_folder(dig(section, "dataDir", "")))


def _as_argument(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)


def _implied(config: Json, program: str) -> list[Flag]:
    """Flags that follow from other fields."""
    if program == "kube-controller-manager" and (subnet := dig(config, "networking.podSubnet", "")):
        return [Flag("--allocate-node-cidrs", "true"), Flag("--cluster-cidr", subnet)]
    if program != "kube-apiserver":
        return []
    local = [flag.value for flag in stored_settings(config, "etcd").flags if flag.name == "--advertise-client-urls"]
    endpoints = dig(config, "etcd.external.httpEndpoints", []) or dig(config, "etcd.external.endpoints", local)
    flags = [Flag("--etcd-servers", ",".join(map(str, endpoints)))]
    flags.append(Flag("--service-cluster-ip-range", dig(config, "networking.serviceSubnet", "")))
    return [flag for flag in flags if flag.value]
