"""The control plane's static pods, from a manifest or a mirror pod, and what they hold beyond kubeadm's own."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ...._formats.arguments import Flag, flags_of_container
from ...._formats.images import parse_image
from ...._releases.kubeadm import ETCD_DATA, OWN_FLAGS, OWN_VALUES, OWN_VOLUMES
from ...api import PODS, PROGRAMS, Cluster, Json, Part, Ref, Version, condition_is, dig, entries, labels_of, name_of
from ...api import parse_version

FOLDER = "/etc/kubernetes/manifests"
PARTS = {program: part for part, program in PROGRAMS.items()}
# Each item of these counts by itself, and none is secret.
_LISTS = re.compile(r"--((en|dis)able-admission-plugins|authorization-mode|controllers|feature-gates|runtime-config)")


@dataclass(frozen=True)
class Settings:
    """What a program is started with. Values may be secret, and are only compared."""

    flags: Sequence[Flag] = ()
    # Others by a name such as "mount /etc/audit" or "variable GOGC".
    others: Mapping[str, str] | None = None

    def additions(self, program: str) -> dict[str, str]:
        """All that kubeadm would not write unasked, by a name that is fit to show."""
        return dict(pair for flag in self.flags for pair in _added_by(flag, program)) | dict(self.others or {})


@dataclass(frozen=True)
class StaticPod:
    program: str
    node: str
    version: Version | None
    ready: bool
    settings: Settings

    @property
    def part(self) -> Part:
        return PARTS[self.program]

    @property
    def minor(self) -> int:
        """0 where the image does not tell."""
        return self.version.minor if self.version else 0

    @property
    def additions(self) -> dict[str, str]:
        return self.settings.additions(self.program)

    @property
    def added_flags(self) -> list[Flag]:
        """Without kubeadm's own, which each of its releases keeps fit."""
        return [flag for flag in self.settings.flags if any(_added_by(flag, self.program))]


def parse_static_pod(item: Json) -> StaticPod | None:
    """None for a pod that is no part of the control plane."""
    node, containers = dig(item, "spec.nodeName", ""), entries(item, "spec.containers")
    owners = {dig(owner, "kind", "") for owner in entries(item, "metadata.ownerReferences")}
    names = (name_of(item).removesuffix(f"-{node}"), labels_of(item).get("component"))
    program = next((name for name in names if name in PARTS), None)
    if program is None or not containers or owners - {"Node"}:
        return None
    main = next((one for one in containers if one.get("name") == program), containers[0])
    mounts = (mount for mount in entries(main, "volumeMounts") if not OWN_VOLUMES.fullmatch(dig(mount, "name", "")))
    others = mounts_and_variables(list(mounts), entries(main, "env"))
    others |= {f"container {dig(one, 'name', '')}": "" for one in containers if one is not main}
    for volume in entries(item, "spec.volumes"):
        if volume.get("name") == "etcd-data":
            others |= data_folder(dig(volume, "hostPath.path", ""))
    flags = flags_of_container([*dig(main, "command", []), *dig(main, "args", [])])
    return StaticPod(program, node, image_version(main), condition_is(item, "Ready"), Settings(flags, others))


MIRROR_PODS = PODS.where(namespace="kube-system").view(parse_static_pod)


def mirror_pods(cluster: Cluster) -> list[StaticPod]:
    return [pod for pod in cluster.objects(MIRROR_PODS) if pod and pod.node]


def image_version(container: Json) -> Version | None:
    image = parse_image(dig(container, "image", ""))
    return tag_version(image.tag) if image else None


def tag_version(tag: str) -> Version | None:
    version = parse_version(tag.replace("_", "-"))
    return version and Version(version.major, version.minor, version.patch)


def mounts_and_variables(mounts: Sequence[Json], variables: Sequence[Json]) -> dict[str, str]:
    return {f"mount {dig(mount, 'mountPath', '').rstrip('/')}": "" for mount in mounts} | {
        f"variable {dig(variable, 'name', '')}": str(variable.get("value") or "") for variable in variables
    }


def data_folder(path: str) -> dict[str, str]:
    """etcd's, as an addition. A restore often leaves it somewhere else than kubeadm knows."""
    return {f"data folder {path.rstrip('/')}": ""} if path.rstrip("/") not in ("", ETCD_DATA) else {}


def parts_on(part: Part, nodes: Sequence[str]) -> frozenset[Ref]:
    """What suffers when the program does not work on those nodes."""
    return Ref.parts(part, nodes) | ({Ref.part(part)} if nodes else set())


def _added_by(flag: Flag, program: str) -> Iterator[tuple[str, str]]:
    own = OWN_VALUES[program].get(flag.name)
    if _LISTS.fullmatch(flag.name):
        yield from ((f"{flag.name}={item}", "") for item in flag.items if not (own and re.fullmatch(own, item)))
    elif not (re.fullmatch(own, flag.value) if own else flag.name[2:] in OWN_FLAGS[program].split()):
        yield flag.name, ",".join(sorted(flag.items))
