"""What a host is: its platform, roles, version and names."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Sequence

from .._model.errors import GuardError, Unreadable
from .._model.plan import CONTROL_PLANE, ETCD, KUBERNETES, MASTER, NODE, OPENSHIFT3, OPENSHIFT4, Run
from .._model.results import HostDescription
from .._model.versions import Version, parse_version
from .host import ABSENT, DENIED, DIRECTORY, FILE, Host, hung
from .installers.detection import HOST_MARKS, installer_of_host
from .installers.openshift import (
    FLAVOURS,
    HOSTNAME_OVERRIDE,
    MASTER_CONFIG,
    MASTER_DIR,
    MASTER_ENV,
    NODE_DIR,
    NODE_SYSCONFIGS,
    master_sysconfig,
)
from .installers.profile import Installer
from .installers.rancher import Bundle, K3s, Rke2, bundle_of
from .probes import block, stat
from .script import shell_file

ADMIN_KUBECONFIGS = (f"{MASTER_DIR}/admin.kubeconfig", *(one.admin_kubeconfig for one in (Installer, Rke2, K3s)))
GROUPS = {
    MASTER: ("masters", "kube_control_plane", "kube-master"),
    NODE: ("nodes", "workers", "kube_node", "kube-node"),
    ETCD: ("etcd",),
}

_API_FILES = [master_sysconfig(flavour, "api") for flavour in FLAVOURS]
_CONTROLLERS_FILES = [master_sysconfig(flavour, "controllers") for flavour in FLAVOURS]
_OPENSHIFT3_MASTER = [MASTER_CONFIG, MASTER_ENV, *_API_FILES, *_CONTROLLERS_FILES]
_OPENSHIFT3_MASTER += [f"{path}.backup" for path in _API_FILES]
_OPENSHIFT3_NODE = [NODE_DIR, *NODE_SYSCONFIGS]
_OPENSHIFT4 = [
    "/etc/machine-config-daemon",
    "/etc/pivot",
    "/opt/openshift/manifests",
    "/etc/kubernetes/static-pod-resources",
    "/etc/kubernetes/manifests/etcd-member.yaml",
]
_KOPS_KUBELET = "/var/lib/kubelet/kubelet.conf"
_ROLE_FILES = {
    MASTER: [
        *_OPENSHIFT3_MASTER,
        "/etc/kubernetes/manifests/kube-apiserver.yaml",
        "/etc/kubernetes/manifests/kube-apiserver-pod.yaml",
        # Before the bootstrap ends, this is all that marks a master of 4.1 to 4.3.
        "/etc/kubernetes/manifests/etcd-member.yaml",
    ],
    NODE: [*_OPENSHIFT3_NODE, Installer.kubelet_kubeconfig, "/var/lib/kubelet/config.yaml", _KOPS_KUBELET],
    ETCD: [
        "/etc/etcd/etcd.conf",
        "/etc/etcd.env",
        "/etc/kubernetes/manifests/etcd.yaml",
        "/etc/kubernetes/manifests/etcd-pod.yaml",
        "/etc/kubernetes/manifests/etcd-member.yaml",
    ],
}
_PLATFORM_FILES = {
    OPENSHIFT3: [*_OPENSHIFT3_MASTER, *_OPENSHIFT3_NODE],
    OPENSHIFT4: _OPENSHIFT4,
    KUBERNETES: ["/etc/kubernetes", "/var/lib/kubelet"],
}
_MARKERS = [path for table in (_ROLE_FILES, _PLATFORM_FILES) for paths in table.values() for path in paths]
_KUBEADM_TMP = "/etc/kubernetes/tmp"


def identity_probes() -> list[str]:
    """Nothing can be judged without the first. The other paths may each be on a dead mount."""
    paths = dict.fromkeys([*_MARKERS, *HOST_MARKS, *ADMIN_KUBECONFIGS])
    in_etc = [path for path in paths if path.startswith("/etc/")]
    vital = f'for p in / {" ".join(in_etc)}; do ug_stat "$p"; done\n{shell_file(__file__, "host_identity.sh")}'
    rancher = [shell_file(__file__, "rancher.sh"), block(shell_file(__file__, "rancher_identity.sh"))]
    return [vital, *rancher, *(stat(path) for path in paths if path not in in_etc)]


def identify(host: Host, roles: Sequence[str] = ()) -> None:
    """Fill in the host's identity. `roles` overrides what its files and groups say."""
    if identity_probes()[0] in host.answer.unanswered:
        raise hung("/etc")
    if host.raw_state("/") != DIRECTORY:
        raise Unreadable(f"The root {host.root} is not a folder that can be read.", "Correct the root option.")

    def has(paths: Sequence[str]) -> bool:
        # What cannot be seen may be there, and its check will then ask for become.
        return any(host.raw_state(path) != ABSENT for path in paths)

    def shows(paths: Sequence[str]) -> bool:
        return any(host.raw_state(path) not in (ABSENT, DENIED, None) for path in paths)

    # A closed /etc/kubernetes hides OpenShift's files, but is no sign of them.
    host.platform = next(
        (name for test in (shows, has) for name, paths in _PLATFORM_FILES.items() if test(paths)), None
    )
    by_files = {role for role, paths in _ROLE_FILES.items() if has(paths)}
    if bundle := bundle_of(host.said("rancher")) if host.platform in (KUBERNETES, None) else None:
        host.platform, by_files = KUBERNETES, _roles_in(bundle, host)
    by_groups = {role for role, groups in GROUPS.items() if set(groups) & set(host.inventory.groups)}
    host.roles = frozenset(roles or by_files | by_groups)
    host.hostname = host.answer.values.get(("name", "-")) or host.said("word").get("/etc/hostname", "")[:253]
    host.version = _version(host)
    if bundle:
        host.installer = bundle.on(control_plane=MASTER in by_files)
    else:
        host.installer = installer_of_host(
            host.platform, lambda path: shows([path]), host.inventory.groups, MASTER in host.roles
        )


def _roles_in(bundle: Bundle, host: Host) -> set[str]:
    """Only a server has the folder server, which only root may enter."""
    parts = {NODE: "agent", MASTER: "server/tls", ETCD: "server/db/etcd/config"}
    roles = {role for role, part in parts.items() if host.raw_state(f"{bundle.data}/{part}") != ABSENT}
    return roles | {MASTER} if "server" in host.said("rancher") else roles


def is_bystander(host: Host) -> bool:
    """A load balancer or NFS server: it has no role, in an inventory that gives other hosts one."""
    return not host.roles and any(host.inventory.members(role) for role in GROUPS)


def stays_behind(host: Host, run: Run) -> bool:
    """A worker that this upgrade leaves old on purpose."""
    return run.scope == CONTROL_PLANE and not host.roles & {MASTER, ETCD}


def machine_id(host: Host) -> str:
    return host.said("word").get("/etc/machine-id", "")[:64]


def is_another_machine(recorded_id: str | None, present_id: str | None) -> bool:
    """A host that was rebuilt, or another cluster's host of the same name."""
    return bool(recorded_id and present_id and recorded_id != present_id)


def describe(host: Host) -> HostDescription:
    """What the report needs to tell hosts apart, match them to Nodes and see that an upgrade has reached them."""
    names = [_first_word(host, HOSTNAME_OVERRIDE), host.hostname, host.name]
    names += [host.inventory.variable(name) for name in ("openshift_hostname", "ansible_host")]
    readable_first = [path for state in (FILE, DENIED) for path in ADMIN_KUBECONFIGS if host.raw_state(path) == state]
    return {
        "name": host.name,
        "platform": host.platform,
        "roles": sorted(host.roles),
        "machine_id": machine_id(host),
        "names": list(dict.fromkeys(str(name).lower() for name in names if name)),
        "admin_kubeconfig": next(iter(readable_first), None),
        "version": str(host.version) if host.version else None,
        "migration": _migration(host),
        "static_pods": {path: tag.strip("\"'") for path, tag in host.said("tag").items()},
        "kubeadm_backups": _kubeadm_backups(host),
    }


def _migration(host: Host) -> list[str] | None:
    """The traces that the move to OpenShift 3.10 leaves. None where they cannot be seen."""
    traces = {
        "master_units_gone": [host.raw_state(path) for path in _CONTROLLERS_FILES],
        "api_unit_gone": [host.raw_state(path) for path in _API_FILES],
    }
    if any(DENIED in states for states in traces.values()):
        return None
    return [trace for trace, states in traces.items() if set(states) == {ABSENT}]


def _kubeadm_backups(host: Host) -> list[str] | None:
    """They show that `kubeadm upgrade` has run here, while the kubelet is still the old one."""
    with contextlib.suppress(GuardError):
        return host.children(_KUBEADM_TMP)
    return None


def _version(host: Host) -> Version | None:
    """RHCOS has only its kubelet's version, which is not OpenShift's, so it gives none."""
    sources = {
        OPENSHIFT3: [host.sent("rpm version"), host.said("image")],
        KUBERNETES: [host.sent("bundle version" if host.said("rancher") else "kubelet version")],
    }
    for source in sources.get(host.platform or "", ()):
        words = re.findall(r"\bv\d+\.\d+(?:\.\d+)?", " ".join(source.values()))
        versions = [parse_version(word) for word in words]
        if any(versions):
            return max(filter(None, versions), key=lambda version: version.release)
    return None


def _first_word(host: Host, path: str) -> str:
    with contextlib.suppress(GuardError):
        return "".join((host.file(path) or b"").decode("ascii", "replace").split()[:1])[:253]
    return ""
