"""The configuration that kubeadm keeps in the cluster, and from which each upgrade writes the nodes' files."""

from __future__ import annotations

from ...._evidence.installers.kubeadm import SECTIONS
from ...._formats.arguments import Flag
from ...._formats.config_files import parse_config
from ...api import CONFIG_MAPS, Cluster, Fix, Json, Kind, Version, command, dig, edit_config_map, entries, name_of
from ...api import replacement, shell, verify
from .configuration import ConfigFile, Configuration, as_text
from .manifests import PARTS, data_folder, mounts_and_variables, tag_version

_DOCUMENT_KEYS = ("ClusterConfiguration", "kubelet", "config.conf", "config")


def _parse(item: Json) -> ConfigFile:
    data, place = dig(item, "data", {}), f"the ConfigMap kube-system/{name_of(item)}"
    document, problem = parse_config(next((str(data[key]) for key in _DOCUMENT_KEYS if key in data), ""))
    if isinstance(document, dict):
        return ConfigFile(place, document)
    return ConfigFile(place, {}, problem or "is not a configuration")


def _named(name: str) -> Kind[ConfigFile]:
    return CONFIG_MAPS.where(namespace="kube-system", name=name).view(_parse)


KUBEADM_CONFIG, KUBELET_CONFIG = _named("kubeadm-config"), _named("kubelet-config")
# EKS has the second name.
PROXY_CONFIG, EKS_PROXY_CONFIG = _named("kube-proxy"), _named("kube-proxy-config")


def stored(cluster: Cluster, kind: Kind[ConfigFile]) -> ConfigFile | None:
    return next(iter(cluster.optional(kind) or ()), None)


def set_stored(field: str, value: str) -> Fix:
    """Gives a new value to a field that the ClusterConfiguration has, such as etcd.local.dataDir."""
    section, *inner = field.split(".")
    script = rf"s/^({section}:).*/\1 {replacement(value)}/"
    if inner:
        script = rf"/^{section}:/,/^[a-z]/s/^( +{inner[-1]}:).*/\1 {replacement(value)}/"
    edit = edit_config_map("kubectl", "kube-system", "kubeadm-config", "ClusterConfiguration", script)
    read = "kubectl get configmap -n kube-system kubeadm-config -o 'jsonpath={.data.ClusterConfiguration}'"
    return edit + verify(shell(f"{read} | {command('grep', '-F', f'{[section, *inner][-1]}: {value}')}"))


def pinned_etcd(cluster: Cluster) -> Version | None:
    """The version that kubeadm gives etcd whatever the target. Kubespray sets that anew each time."""
    config = stored(cluster, KUBEADM_CONFIG) if cluster.installer.reads_stored_config else None
    return tag_version(dig(config.document, "etcd.local.imageTag", "")) if config else None


def stored_configuration(config: ConfigFile, program: str) -> Configuration:
    """What a ClusterConfiguration has kubeadm give the program."""
    section = dig(config.document, SECTIONS[PARTS[program]], {})
    # A mapping up to v1beta3, and a list since.
    pairs = list(dig(section, "extraArgs", {}).items())
    pairs += [(entry.get("name"), entry.get("value")) for entry in entries(section, "extraArgs")]
    extra = [Flag(f"--{name}".replace("_", "-"), as_text(value)) for name, value in pairs]
    implied = [flag for flag in _implied(config, program) if flag.name not in {one.name for one in extra}]
    surroundings = mounts_and_variables(entries(section, "extraVolumes"), entries(section, "extraEnvs"))
    surroundings |= data_folder(dig(section, "dataDir", ""))
    return Configuration(program, (*implied, *extra), surroundings=surroundings, origin=config.path)


def _implied(config: ConfigFile, program: str) -> list[Flag]:
    """Flags that follow from other fields."""
    if program == "kube-controller-manager" and (subnet := dig(config.document, "networking.podSubnet", "")):
        return [Flag("--allocate-node-cidrs", "true"), Flag("--cluster-cidr", subnet)]
    if program != "kube-apiserver":
        return []
    local = stored_configuration(config, "etcd").flag("--advertise-client-urls")
    external = dig(config.document, "etcd.external", {})
    endpoints = dig(external, "httpEndpoints", []) or dig(external, "endpoints", [local.value] if local else [])
    flags = [Flag("--etcd-servers", as_text(endpoints))]
    flags.append(Flag("--service-cluster-ip-range", dig(config.document, "networking.serviceSubnet", "")))
    return [flag for flag in flags if flag.value]
