"""Which trials a run calls for: each program, with the settings that the upgrade will give it on each host."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from ...module_utils._checks.common.rehearsal.parts import ClusterPart, Given, HostPart
from ...module_utils._checks.common.settings.configuration import ConfigFile, Configuration
from ...module_utils._checks.common.settings.manifests import parse_static_pod
from ...module_utils._checks.common.settings.stored_config import stored_configuration
from ...module_utils._evidence.installers.detection import INSTALLERS
from ...module_utils._evidence.installers.kubeadm import Kubeadm
from ...module_utils._evidence.installers.others import Unknown
from ...module_utils._evidence.installers.profile import Installer
from ...module_utils._formats.arguments import Flag
from ...module_utils._formats.config_files import parse_config
from ...module_utils._formats.objects import Json, dig
from ...module_utils._model.versions import Version
from .asking import COREFILE, KUBEADM_FILE, PHASE
from .programs import API_SERVER, CONTROLLER_MANAGER, COREDNS, KUBE_PROXY, KUBEADM, KUBELET, SCHEDULER
from .runtime import SOCKET
from .stand_ins import ADDRESSES, NODE, any_address
from .trial import File, Trial

CONFIG_MAP = "the ConfigMap kube-system/"
KUBEADM_CONFIG, KUBELET_CONFIG = f"{CONFIG_MAP}kubeadm-config", f"{CONFIG_MAP}kubelet-config"
CONTROL_PLANE = (API_SERVER, CONTROLLER_MANAGER, SCHEDULER)
_PROXY_FILE = "/var/lib/kube-proxy/config.conf"
# Flags and fields that differ from node to node.
_ADDRESS = re.compile(r"--(node-ip|((advertise|bind|healthz-bind)-)?address)|address|healthzBindAddress")
_NAME = re.compile(r"--(hostname-override|provider-id)|providerID")
_LABEL_VALUE = re.compile(r"=[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?(?=,|$)", re.ASCII)

# What kubeadm wrote for each host, by path. Where no control-plane host was read, None stands for them.
Written = Mapping[str | None, Mapping[str, str]]


@dataclass(frozen=True)
class Parts:
    """All that the checks have collected."""

    cluster: ClusterPart | None
    hosts: Mapping[str, HostPart]

    @property
    def masters(self) -> dict[str, HostPart]:
        return {host: part for host, part in self.hosts.items() if part["pods"]}

    def installer(self, host: str | None) -> Installer:
        name = self.hosts[host]["installer"] if host else dig(self.cluster, "installer")
        return next((one() for one in INSTALLERS if one.__name__ == name), Unknown())

    def running(self, host: str | None) -> list[Given]:
        return self.hosts[host]["pods"] if host else dig(self.cluster, "pods", [])


def kubeadm_trials(parts: Parts, version: Version) -> Iterator[Trial]:
    if not parts.cluster or not (stored := parts.cluster["kubeadm"]):
        return
    if not parts.masters:
        yield _kubeadm(stored, version, ["control-plane all", "etcd local"], {}, None, None)
    for host, part in parts.hosts.items():
        phases = ["control-plane all", "etcd local"] if part["pods"] else []
        is_patched = any(name.startswith("kubeletconfiguration") for name in part["patches"])
        if kubelet := parts.cluster["kubelet"] if is_patched else None:
            phases.append("kubelet-start")
        if phases:
            yield _kubeadm(stored, version, phases, part["patches"], kubelet, host)


def _kubeadm(
    stored: Json,
    version: Version,
    phases: list[str],
    patches: Mapping[str, str],
    kubelet: Json | None,
    host: str | None,
) -> Trial:
    family = 6 if ":" in dig(stored, "networking.serviceSubnet", "").partition(",")[0] else 4
    node = {
        "apiVersion": stored.get("apiVersion"),
        "kind": "InitConfiguration",
        "localAPIEndpoint": {"advertiseAddress": ADDRESSES[family]},
        "nodeRegistration": {"name": NODE, "criSocket": f"unix:///{SOCKET}"},
        "patches": {"directory": Kubeadm.patches},
    }
    documents = filter(None, (node, {**stored, "kubernetesVersion": f"v{version}"}, kubelet))
    files = {KUBEADM_FILE: File("\n---\n".join(map(json.dumps, documents)), KUBEADM_CONFIG)}
    # kubeadm wants the folder even with no patch, and passes over a file of another name.
    files[f"{Kubeadm.patches}/none"] = File("", KUBEADM_CONFIG)
    files |= {f"{Kubeadm.patches}/{name}": File(text, f"{Kubeadm.patches}/{name}") for name, text in patches.items()}
    return Trial(KUBEADM, tuple(Flag(PHASE, phase) for phase in phases), files, origin=KUBEADM_CONFIG, host=host)


def rendered_pod(written: Mapping[str, str], program: str) -> Configuration | None:
    return parse_static_pod(parse_config(written.get(f"{Installer.manifests}/{program}.yaml", ""))[0] or {})


def program_trials(parts: Parts, written: Written) -> Iterator[Trial]:
    masters: list[str | None] = [*parts.masters]
    for master in masters or [None]:
        yield from _control_plane(parts, master, written.get(master, {}))
    stored = parts.cluster["kubelet"] if parts.cluster else None
    kubelets = {host: part["kubelet"] for host, part in parts.hosts.items() if part["kubelet"]}
    for host, kubelet in kubelets.items():
        yield from _kubelets(host, kubelet, stored, written.get(host, {}))
    if stored and not kubelets:
        files = {Kubeadm.kubelet_config: _file(stored, KUBELET_CONFIG)}
        yield Trial(KUBELET, (Flag("--config", Kubeadm.kubelet_config),), files, origin=KUBELET_CONFIG)
    if parts.cluster and (proxy := parts.cluster["proxy"]):
        documents = [_file(document, place) for place, document in proxy["documents"].items()]
        files = {_PROXY_FILE: documents[0]} if documents else {}
        flags = (*_flags(proxy), *(Flag("--config", path) for path in files))
        yield Trial(KUBE_PROXY, flags, files, origin=proxy["origin"])
    if parts.cluster and (corefile := parts.cluster["corefile"]):
        place = f"{CONFIG_MAP}coredns"
        yield Trial(COREDNS, (), {COREFILE: File(corefile, place)}, origin=place)


def _control_plane(parts: Parts, host: str | None, written: Mapping[str, str]) -> Iterator[Trial]:
    """From the manifests that kubeadm will write, or else from those that run."""
    part = parts.hosts.get(host or "")
    for program in CONTROL_PLANE:
        named = part["files"].get(program, {}) if part else {}
        files = {path: File(file["text"], file["on_host"]) for path, file in named.items()}
        if pod := rendered_pod(written, program):
            flags = tuple(replace(flag, source=_patch_with(flag, program, part)) for flag in pod.flags)
            yield Trial(program, flags, files, origin=KUBEADM_CONFIG, host=host)
            continue
        for running in parts.running(host):
            if running["program"] == program:
                flags = _with_stored(_flags(running), program, parts)
                yield Trial(program, flags, files, origin=running["origin"], host=host)


def _with_stored(running: tuple[Flag, ...], program: str, parts: Parts) -> tuple[Flag, ...]:
    """Where kubeadm wrote no manifest, the flags that it stores are still tried."""
    stored = stored_configuration(ConfigFile(KUBEADM_CONFIG, dig(parts.cluster, "kubeadm", {})), program)
    others = (flag for flag in running if not stored.flag(flag.name))
    return (*others, *(replace(flag, source=KUBEADM_CONFIG) for flag in stored.flags))


def _patch_with(flag: Flag, program: str, part: HostPart | None) -> str:
    patches = part["patches"] if part else {}
    names = (name for name, text in patches.items() if name.startswith(program) and f'"{flag.name}=' in text)
    return next((f"{Kubeadm.patches}/{name}" for name in names), "")


def _kubelets(host: str, kubelet: Given, stored: Json | None, written: Mapping[str, str]) -> Iterator[Trial]:
    """With the host's files, which any restart reads, and with the one that kubeadm will write."""
    flags, files = _flags(kubelet), {path: _file(document, path) for path, document in kubelet["documents"].items()}
    origin = next(iter(files), kubelet["origin"])
    # A folder of drop-ins must exist, though it may hold none.
    files |= {f"{flag.value}/none": File("", origin) for flag in flags if flag.name == "--config-dir" and flag.value}
    yield Trial(KUBELET, flags, files, origin=origin, host=host)
    if stored and Kubeadm.kubelet_config in files:
        new = _file(stored, KUBELET_CONFIG)
        if patched := written.get(Kubeadm.kubelet_config):
            new = File(patched, f"{KUBELET_CONFIG}, with {Kubeadm.patches}")
        yield Trial(KUBELET, flags, files | {Kubeadm.kubelet_config: new}, origin=new.place, host=host)


def _flags(given: Given) -> tuple[Flag, ...]:
    return tuple(Flag(name, _on_any_node(name, value), source) for name, value, source in given["flags"])


def _file(document: Json, place: str) -> File:
    fields = {name: _on_any_node(name, value) if isinstance(value, str) else value for name, value in document.items()}
    return File(json.dumps(fields, sort_keys=True), place)


def _on_any_node(name: str, value: str) -> str:
    """A valid value that only tells one node from another gives way to one that all nodes share."""
    if _ADDRESS.fullmatch(name):
        return ",".join(map(any_address, value.split(",")))
    if name == "--node-labels":
        return _LABEL_VALUE.sub(f"={NODE}", value)
    return NODE if value and _NAME.fullmatch(name) else value
