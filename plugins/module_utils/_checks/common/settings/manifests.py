"""The control plane's static pods, from a manifest or a mirror pod, and what they hold beyond kubeadm's own."""

from __future__ import annotations

from collections.abc import Sequence

from ...._formats.arguments import Flag, flags_of_container
from ...._formats.images import parse_image
from ...._releases.kubeadm import OWN_ANNOTATIONS, OWN_REQUESTS, OWN_VOLUMES, is_own
from ...api import PROGRAMS, SYSTEM_PODS, Cluster, Installer, Json, Part, Ref, Version, annotations_of, condition_is
from ...api import dig, entries, labels_of, name_of, parse_version
from .configuration import Configuration
from .values import Settings

PARTS = {program: part for part, program in PROGRAMS.items()}


def parse_static_pod(item: Json) -> Configuration | None:
    """None for a pod that is no part of the control plane."""
    node, containers = dig(item, "spec.nodeName", ""), entries(item, "spec.containers")
    owners = {dig(owner, "kind", "") for owner in entries(item, "metadata.ownerReferences")}
    names = (name_of(item).removesuffix(f"-{node}"), labels_of(item).get("component"))
    program = next((name for name in names if name in PARTS), None)
    if program is None or not containers or owners - {"Node"}:
        return None
    main = next((one for one in containers if one.get("name") == program), containers[0])
    mounts = (mount for mount in entries(main, "volumeMounts") if not OWN_VOLUMES.fullmatch(dig(mount, "name", "")))
    surroundings = mounts_and_variables(list(mounts), entries(main, "env"))
    surroundings |= {f"container {dig(one, 'name', '')}": "" for one in containers if one is not main}
    surroundings |= _resources(main) | _annotations(item)
    for volume in entries(item, "spec.volumes"):
        if volume.get("name") == "etcd-data":
            surroundings |= data_folder(dig(volume, "hostPath.path", ""))
    return Configuration(
        program,
        container_flags(main),
        surroundings=surroundings,
        origin="its manifest",
        node=node,
        version=image_version(main),
        working=condition_is(item, "Ready"),
        generated=True,
    )


MIRROR_PODS = SYSTEM_PODS.view(parse_static_pod)


def mirror_pods(cluster: Cluster) -> list[Configuration]:
    return [pod for pod in cluster.objects(MIRROR_PODS) if pod and pod.node]


def container_flags(container: Json) -> tuple[Flag, ...]:
    return flags_of_container([*dig(container, "command", []), *dig(container, "args", [])])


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


def _resources(container: Json) -> dict[str, str]:
    return {
        f"resource {sort}.{name}": str(amount)
        for sort in ("requests", "limits")
        for name, amount in dig(container, f"resources.{sort}", {}).items()
    }


def _annotations(item: Json) -> dict[str, str]:
    """Only their names: a value may be a checksum, which is meant to change."""
    return {f"annotation {name}": "" for name in annotations_of(item) if not OWN_ANNOTATIONS.match(name)}


def is_patched(name: str) -> bool:
    """Whether only a patch, or an edit by hand, can give it to a static pod. kubeadm-config has no field for it."""
    return name.startswith(("resource ", "annotation "))


def data_folder(path: str) -> dict[str, str]:
    """etcd's, as an addition. A restore often leaves it somewhere else than kubeadm knows."""
    return {f"data folder {path.rstrip('/')}": ""} if path.rstrip("/") not in ("", Installer.etcd_data) else {}


def parts_on(part: Part, nodes: Sequence[str]) -> frozenset[Ref]:
    """What suffers when the program does not work on those nodes."""
    return Ref.parts(part, nodes) | ({Ref.part(part)} if nodes else set())


def additions(program: str, settings: Settings) -> Settings:
    """All that kubeadm would not write unasked, and that its configuration can ask for."""
    added = {}
    for name, value in settings.items():
        flag, _, item = name.partition("=")
        if is_patched(name):
            continue
        if others := [one for one in (item or value or "").split(" ") if not is_own(program, flag, one)]:
            added[name] = value and " ".join(others)
    return added


def patched(program: str, settings: Settings) -> Settings:
    """The resources and annotations that kubeadm would not write."""
    own = {f"resource requests.{name}": amount for name, amount in OWN_REQUESTS[program].items()}
    return {name: value for name, value in settings.items() if is_patched(name) and own.get(name) != value}
