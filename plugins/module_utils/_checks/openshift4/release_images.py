"""Whether the nodes may pull the new release and, with no way to the internet, find it and its signature."""

from __future__ import annotations

from ..._formats.images import parse_image
from ..api import CLUSTER_VERSIONS, CONFIG_MAPS, FAIL, INFRASTRUCTURES, OPENSHIFT4, PRE, WARN, Area, Cluster, Code
from ..api import Events, Examined, Finding, Json, Kind, NotApplicable, NotCarried, Note, Ref, Run, by_hand
from ..api import cluster_check, condition, condition_is, dig, entries, listed, parse_version, risk, shell, trimmed
from ..api import verify, way_back
from ..common.openshift.fixes import merge_patch, pools_recover
from ..common.openshift.topology import Flavour, flavour
from ..common.openshift.update import CLUSTER_VERSION, read_cluster_version
from ..common.target.versions import assumption, reaches, severity

VENDOR = "quay.io/openshift-release-dev"
_CONFIG = ("config.openshift.io/v1",)
IMAGE_CONFIGS = Kind("Image", "images", _CONFIG, False, trimmed)
MIRROR_SETS = Kind("ImageDigestMirrorSet", "imagedigestmirrorsets", _CONFIG, False, trimmed)
SOURCE_POLICIES = Kind(
    "ImageContentSourcePolicy", "imagecontentsourcepolicies", ("operator.openshift.io/v1alpha1",), False, trimmed
)
SIGNATURES = CONFIG_MAPS.where(
    namespace="openshift-config-managed", label_selector="release.openshift.io/verification-signatures"
)

REGISTRY_REFUSED = Code(
    "registry_refused",
    "The cluster's registrySources refuse a repository of the release, so the nodes cannot pull its images.",
    severity=[FAIL, WARN],
    fix="Add the repository to allowedRegistries, or take it out of blockedRegistries.",
)
NOT_MIRRORED = Code(
    "not_mirrored",
    "The cluster seems to be disconnected, and a repository of the release has no mirror.",
    severity=[FAIL, WARN],
    fix="Mirror the release, and apply the mirror set that the mirroring writes.",
)
NO_SIGNATURE = Code(
    "no_signature",
    "The cluster seems to be disconnected, and lacks the signature without which it refuses the target.",
    severity=[FAIL, WARN],
    fix="Apply the signature ConfigMap that mirroring the release wrote. Do not use --force in its place.",
)


@cluster_check(
    codes=[REGISTRY_REFUSED, NOT_MIRRORED, NO_SIGNATURE],
    area=Area.CONTROL_PLANE,
    phases=(PRE,),
    platforms=(OPENSHIFT4,),
    needs=[IMAGE_CONFIGS],
    uses=[SIGNATURES],
    part_is_enough=[MIRROR_SETS, SOURCE_POLICIES, CLUSTER_VERSIONS, INFRASTRUCTURES],
)
def release_images(cluster: Cluster, run: Run) -> Events:
    """The release may be pulled and, if the cluster is disconnected, has mirrors and a signature. No registry is
    asked."""
    if flavour(cluster) not in (Flavour.SELF_MANAGED, Flavour.ARO):
        raise NotApplicable("This cluster does not take its releases from Red Hat's repositories by itself.")
    cluster_version, mirrors = read_cluster_version(cluster), _mirrors(cluster)
    running = parse_image(dig(cluster_version, "status.desired.image", ""))
    # The release's own image may be named at its mirror. Those of its components never are.
    release = running.name if running else f"{VENDOR}/ocp-release"
    repositories = [release, f"{VENDOR}/ocp-v{5 if run.require_target().major == 5 else 4}.0-art-dev"]
    yield Examined(len(repositories))
    for config in cluster.optional(IMAGE_CONFIGS) or []:
        yield from _registry_sources(dig(config, "spec.registrySources", {}), repositories, mirrors or {})
    is_cut_off = dig(condition(cluster_version, "RetrievedUpdates"), "reason") == "RemoteFailed"
    if condition_is(cluster_version, "RetrievedUpdates") and not dig(cluster_version, "spec.upstream"):
        return
    if mirrors is None:
        raise NotCarried("The source does not show the cluster's mirrors, which it needs if it is disconnected.")
    # A mirror of all of quay.io is as often a cache.
    is_mirrored = any(source.startswith(VENDOR) for source in mirrors)
    if is_mirrored or is_cut_off:
        missing = [name for name in repositories if name.startswith(VENDOR) and not _mirrors_of(name, mirrors)]
        if missing:
            yield _not_mirrored(missing, is_certain=is_mirrored and is_cut_off)
        if is_mirrored or not missing:
            yield from _signature(cluster, run, cluster_version, is_cut_off)


def _mirrors(cluster: Cluster) -> dict[str, list[str]] | None:
    """Each source with its mirrors, or None where that is not to be seen. A release is pulled by digest alone."""
    sets, policies = cluster.optional(MIRROR_SETS), cluster.optional(SOURCE_POLICIES)
    mirrors: dict[str, list[str]] = {}
    for item in (*(sets or []), *(policies or [])):
        for rule in (*entries(item, "spec.imageDigestMirrors"), *entries(item, "spec.repositoryDigestMirrors")):
            if places := dig(rule, "mirrors", []):
                mirrors.setdefault(dig(rule, "source", ""), []).extend(map(str, places))
    return None if sets is None and policies is None else mirrors


def _is_within(repository: str, scopes: list[str]) -> bool:
    """A scope is a registry, a folder, a repository, or a domain after `*.`."""
    host = repository.partition("/")[0]
    return any(
        host.endswith(scope[1:]) if scope.startswith("*.") else f"{repository}/".startswith(f"{scope}/")
        for scope in map(str, scopes)
    )


def _mirrors_of(repository: str, mirrors: dict[str, list[str]]) -> list[str]:
    return [place for source, places in mirrors.items() if _is_within(repository, [source]) for place in places]


def _registry_sources(sources: Json, repositories: list[str], mirrors: dict[str, list[str]]) -> Events:
    allowed, blocked = dig(sources, "allowedRegistries", []), dig(sources, "blockedRegistries", [])
    if refused := [name for name in repositories if allowed and not _is_within(name, allowed)]:
        by_mirror = all(any(_is_within(place, allowed) for place in _mirrors_of(name, mirrors)) for name in refused)
        message = f"allowedRegistries leaves out {listed(refused)}, so the nodes refuse the new release's images."
        message += " The policy goes by an image's own name, not by its mirror's." if by_mirror else ""
        status = WARN if by_mirror else FAIL
        key, wanted = "allowedRegistries", [*allowed, *refused]
    elif refused := [name for name in repositories if _is_within(name, blocked) and not _mirrors_of(name, mirrors)]:
        message, status = f"blockedRegistries takes in {listed(refused)}, for which there is no mirror. ", FAIL
        key, wanted = (
            "blockedRegistries",
            [scope for scope in blocked if not any(_is_within(name, [scope]) for name in refused)],
        )
        if repositories[0] in refused:
            message += "The machine-config operator ignores that entry only while the release is from there."
            status = WARN
        else:
            message += "The nodes refuse the new release's images."
    else:
        return
    target = ("images.config.openshift.io", "cluster")
    fix = risk(
        f"This loosens {key} for every pod. It is rolled out to each node, which older releases drain and reboot."
    )
    fix += merge_patch({"registrySources": {key: wanted}}, *target) + pools_recover()
    fix += way_back(merge_patch({"registrySources": {key: sources[key]}}, *target))
    subject, details = Ref("Image", name="cluster"), {"repositories": refused}
    yield Finding(REGISTRY_REFUSED, status=status, subject=subject, message=message, fix=fix, details=details)


def _not_mirrored(missing: list[str], is_certain: bool) -> Finding:
    message = f"The cluster gets no updates from Red Hat's service, and has no mirror for {listed(missing)}. "
    message += f"{'The' if is_certain else 'Unless they reach quay.io, the'} nodes cannot pull the new release."
    fix = by_hand(
        "Mirror the release with oc-mirror or oc adm release mirror, and apply the ImageDigestMirrorSet that this "
        "writes. Before 4.13 it is an ImageContentSourcePolicy."
    )
    fix += risk("A new mirror is rolled out to each node, which older releases drain and reboot.") + pools_recover()
    return Finding(NOT_MIRRORED, status=FAIL if is_certain else WARN, subject=CLUSTER_VERSION, message=message, fix=fix)


def _signature(cluster: Cluster, run: Run, cluster_version: Json, is_cut_off: bool) -> Events:
    target = run.require_target()
    if dig(cluster_version, "spec.signatureStores", []) or reaches(cluster.version, target):
        return
    # A key is the digest and a number: sha256-HEX-1.
    keys = [str(key) for item in cluster.objects(SIGNATURES) for key in dig(item, "binaryData", {})]
    signed = {":".join(key.split("-")[:2]) for key in keys}
    offered = [*entries(cluster_version, "status.availableUpdates"), dig(cluster_version, "spec.desiredUpdate", {})]
    offered += [dig(entry, "release", {}) for entry in entries(cluster_version, "status.conditionalUpdates")]
    wanted = _digests([one for one in offered if (at := parse_version(one.get("version"))) and reaches(at, target)])
    new = signed - _digests(entries(cluster_version, "status.history"))
    if new and not wanted:
        yield Note(f"A new release's signature is there, but the cluster does not show whether it is that of {target}.")
    elif not new & wanted:
        message = f"The cluster takes its releases from a mirror, and holds no signature of {target}. "
        message += f"{'It' if is_cut_off else 'Unless it reaches mirror.openshift.com, it'} will refuse the release."
        fix = by_hand(
            "Apply the signature ConfigMap that mirroring the release wrote: oc-mirror leaves it with the cluster's "
            "other resources, and oc adm release mirror in --release-image-signature-to-dir. Do not use "
            "--force in its place."
        )
        fix += verify(shell(f"oc get configmaps -n {SIGNATURES.namespace} -l {SIGNATURES.label_selector}"))
        status = severity(run) if is_cut_off else WARN
        yield Finding(NO_SIGNATURE, status=status, subject=CLUSTER_VERSION, message=message + assumption(run), fix=fix)


def _digests(releases: list[Json]) -> set[str]:
    return {dig(release, "image", "").partition("@")[2] for release in releases} - {""}
