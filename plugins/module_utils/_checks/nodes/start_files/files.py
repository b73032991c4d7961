"""The files that a node's programs read when they start, each at its place on the host."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...._evidence.installers.kubeadm import Kubeadm
from ...._releases.flags import KUBELET
from ...api import Fix, Host, Installer, Json, Part, Ref, dig, entries, probes, shell_file, static_pods_ready
from ...api import stays_active, verify
from ...common.hosts.repairs import restart_unit
from ...common.settings.configuration import Configuration
from ...common.settings.manifest_files import MANIFESTS_PROBE, manifest_files
from ...common.settings.manifests import PARTS, parse_static_pod, parts_on
from ..kubelet.files import kubelet_of
from ..kubelet.unit import kubelet_probes

KUBELET_CLIENT = f"{Installer.kubelet_folder}/pki/kubelet-client-current.pem"
CLUSTER_CA = f"{Installer.pki}/ca.crt"
STATIC_PODS = "--pod-manifest-path"
_NAMES_A_FILE = re.compile(r"--[a-z-]*(file|config|certificate|key|authority)|--resolv-conf")
# These are written, or may be absent.
_NO_INPUT = ("--log-file", "--lock-file", "--boot-id-file", "--machine-id-file", "--cloud-config")
_KUBELET_FIELDS = {
    "--client-ca-file": "authentication.x509.clientCAFile",
    "--tls-cert-file": "tlsCertFile",
    "--tls-private-key-file": "tlsPrivateKeyFile",
    "--resolv-conf": "resolvConf",
    STATIC_PODS: "staticPodPath",
}
# A program's start is known to a second or two.
_SLACK = 3
# The kubelet writes its own kubeconfig, once its first certificate is approved.
_BOOTSTRAP = 300


@dataclass(frozen=True)
class StartFile:
    configuration: Configuration
    flag: str
    # As the program sees it, and on the host. The latter is empty where no mount holds it.
    named: str
    path: str

    @property
    def program(self) -> str:
        return self.configuration.program

    @property
    def setting(self) -> str:
        """The flag, or the field of the kubelet's file that stands for it."""
        return self.flag if self.configuration.flag(self.flag) else _KUBELET_FIELDS.get(self.flag, self.flag)


def start_probes() -> list[str]:
    places = {
        "MANIFESTS": Installer.manifests,
        "ADMIN": Installer.admin_kubeconfig,
        "LOGIN": Installer.kubelet_kubeconfig,
        "CLIENT": KUBELET_CLIENT,
        "CA": CLUSTER_CA,
        "PODS": f"{Installer.kubelet_folder}/pods",
        "BACKUPS": Kubeadm.manifest_backups,
    }
    return [*kubelet_probes(), MANIFESTS_PROBE, probes.block(shell_file(__file__, "probe.sh"), **places)]


def start_files_of(host: Host) -> list[StartFile]:
    found: list[StartFile] = []
    for manifest in manifest_files(host):
        pod = parse_static_pod(manifest.document)
        if pod and manifest.path == f"{host.installer.manifests}/{pod.program}.yaml":
            found += _of_pod(pod, dig(manifest.document, "spec", {}))
    if kubelet := kubelet_of(host):
        # A node without static pods need not have their folder.
        found += [file for file in _of_kubelet(kubelet) if file.flag != STATIC_PODS or found]
    return found


def changed_after_start(host: Host, program: str, path: str) -> int | None:
    """The time of the change. Both times are by the host's own clock."""
    started, changed = host.said("started").get(program, ""), host.said("changed").get(path, "")
    now = host.said("now").get("-", "")
    if not (started.isdecimal() and changed.isdecimal() and now.isdecimal()) or path in host.said("unchanged"):
        return None
    slack = _BOOTSTRAP if (program, path) == (KUBELET, host.installer.kubelet_kubeconfig) else _SLACK
    # A time in the future tells only that the clock was set back.
    return int(changed) if int(started) + slack < int(changed) <= int(now) + _SLACK else None


def parts_of(host: Host, program: str) -> frozenset[Ref]:
    if program in PARTS:
        return parts_on(PARTS[program], [host.name])
    return Ref.parts(Part.KUBELET if program == KUBELET else Part.RUNTIME, [host.name])


def restart(host: Host, program: str) -> Fix:
    if program in PARTS:
        return host.installer.restart_static_pod(program) + verify(static_pods_ready(program))
    if program == KUBELET:
        return host.installer.restart_kubelet() + verify(stays_active(host.installer.kubelet_unit))
    return restart_unit(program)


def _inputs(configuration: Configuration) -> Iterator[tuple[str, str]]:
    for flag in configuration.flags:
        counts = flag.name == "--service-account-key-file" or configuration.flag(flag.name) == flag
        if counts and _NAMES_A_FILE.fullmatch(flag.name) and flag.name not in _NO_INPUT and flag.value.startswith("/"):
            yield flag.name, flag.value


def _of_kubelet(kubelet: Configuration) -> Iterator[StartFile]:
    paths = {
        flag: path
        for file in kubelet.files
        for flag, field in _KUBELET_FIELDS.items()
        if (path := dig(file.document, field, "")).startswith("/") and not kubelet.flag(flag)
    }
    for flag, path in (paths | dict(_inputs(kubelet))).items():
        # kubelet_config judges the first, and kubeadm deletes the second once the node has joined.
        if flag not in ("--config", "--bootstrap-kubeconfig"):
            yield StartFile(kubelet, flag, path, path.rstrip("/"))


def _of_pod(pod: Configuration, spec: Json) -> Iterator[StartFile]:
    containers = entries(spec, "containers")
    main = next((one for one in containers if one.get("name") == pod.program), containers[0])
    sources = {dig(volume, "name", ""): dig(volume, "hostPath.path", "") for volume in entries(spec, "volumes")}
    mounts = {dig(mount, "mountPath", "").rstrip("/"): mount for mount in entries(main, "volumeMounts")}
    for flag, named in _inputs(pod) if mounts else ():
        holders = [place for place in mounts if f"{named}/".startswith(f"{place}/")]
        if not holders:
            yield StartFile(pod, flag, named, "")
            continue
        place = max(holders, key=len)
        if source := sources.get(dig(mounts[place], "name", "")):
            source = posixpath.join(source, dig(mounts[place], "subPath", "")).rstrip("/")
            yield StartFile(pod, flag, named, source + named.removeprefix(place))
