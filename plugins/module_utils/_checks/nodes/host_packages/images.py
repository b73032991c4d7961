"""Whether the target's images are on the host or in their registry. Only manifests are fetched."""

from __future__ import annotations

import re

from ...api import FAIL, WARN, BadInput, Code, Events, Examined, Gap, Host, Note, Place, Run, Version, bounded, by_hand
from ...api import command, excerpt, listed, probes, shell, shell_file, verify
from ...common.hosts.basics import each_of, host_finding, installer_ignores, seconds_for
from ...common.hosts.registries import says_no_such_image
from ...common.openshift.openshift_ansible import deployment_type

IMAGE_UNAVAILABLE = Code(
    "image_unavailable",
    "An image of the target is neither on the host nor in its registry, so the upgrade stops when it pulls it.",
    severity=[FAIL, WARN],
    fix="Correct the target version or the registry's name, or copy the images to your mirror.",
)

_REFERENCE = re.compile(r"[A-Za-z0-9][A-Za-z0-9._/:@-]{0,200}")
_LOGIN_REFUSED = re.compile("unauthorized|authentication required|invalid username", re.IGNORECASE)
# The exit statuses of find_image.sh.
_NOT_LOCAL, _NO_SKOPEO = 3, 4
# Where the upgrader pulls from without oreg_url. For any other release, the host's own format counts.
_DEFAULT_FORMATS: dict[tuple[str, tuple[int, int] | None], str] = {
    ("openshift-enterprise", (3, 10)): "registry.access.redhat.com/openshift3/ose-${component}:${version}",
    ("openshift-enterprise", (3, 11)): "registry.redhat.io/openshift3/ose-${component}:${version}",
    ("origin", (3, 10)): "docker.io/openshift/origin-${component}:${version}",
    ("origin", (3, 11)): "quay.io/openshift/origin-${component}:${version}",
}


def image_probes(run: Run, target: Version | None) -> list[str]:
    given = run.options["images"]
    for image in given:
        if not _REFERENCE.fullmatch(image):
            raise BadInput(f"The option images of host_packages takes image names, not '{bounded(image, 80)}'.")
    target = target if run.options["check_images"] else None
    if not given and target is None:
        return []
    inventory = probes.inventory_of(run)
    tag = str(inventory.variable("openshift_image_tag") or "")
    if target and not re.fullmatch(rf"v{target.major}\.{target.minor}(?:[.-][\w.-]{{1,60}})?", tag, re.ASCII):
        tag = f"v{target}"
    release = str(deployment_type(inventory)), target.series if target else None
    is_static = bool(target and target.series >= (3, 10))
    block = probes.block(
        shell_file(__file__, "images.sh"),
        FIND=shell_file(__file__, "find_image.sh"),
        T=seconds_for(run),
        GIVEN=" ".join(given),
        TAG=tag if target and target.major == 3 else "",
        RELEASE=f"v{target}" if target and target.major == 1 and target.patch is not None else "",
        FORMAT=inventory.variable("oreg_url") or _DEFAULT_FORMATS.get(release, ""),
        PARTS="pod deployer node" if is_static else "pod deployer",
        MASTER_PARTS="control-plane" if is_static else "",
    )
    return [block]


def judge_images(host: Host) -> Events:
    if host.said("images"):
        host.require_access("images")
        yield Gap("Neither oreg_url nor the host's configuration says where images come from.", "Set oreg_url.")
    asked = [probe for kind in ("given", "release", "kubeadm") for probe in host.commands(f"image {kind} ")]
    absent: list[str] = []
    yield from each_of([*(_judge(host, probe, absent) for probe in asked), _unavailable(host, absent)])


def _unavailable(host: Host, images: list[str]) -> Events:
    if images:
        status = WARN if installer_ignores(host, "docker_image_availability") else FAIL
        message = f"Neither the host nor the registry has {listed(images, 4)}. The upgrade will stop at the first pull."
        fix = by_hand("Correct the target, or mirror the images.")
        fix += verify(shell(command("timeout", "60", "skopeo", "inspect", f"docker://{images[0]}"), on=Place.HOST))
        yield host_finding(host, IMAGE_UNAVAILABLE, status, "images", message, fix, images=images, count=len(images))


def _judge(host: Host, probe: str, absent: list[str]) -> Events:
    _, kind, image = probe.split(" ", 2)
    output = host.output(probe)
    if output.status == 0:
        yield Examined(1)
    elif says_no_such_image(output.text):
        yield Examined(1)
        absent.append(image)
    elif _LOGIN_REFUSED.search(output.text) and "oreg_auth_password" in host.inventory.names():
        yield Note(f"{image.partition('/')[0]} wants a login, which the host gets only during the upgrade.")
    else:
        reasons = {
            _NOT_LOCAL: "their names give no registry, and none that the host searches offered them",
            _NO_SKOPEO: "the host has no skopeo command",
        }
        # The end of skopeo's message is the cause. Its start differs for each image, and would make a finding of each.
        cause = excerpt(output.text.strip().rpartition(": ")[2].strip('"'), 200)
        reason = reasons.get(output.status) or f"asking {image.partition('/')[0]} ended in: {cause}"
        message = f"Images that are not on the host could not be looked for: {reason.rstrip('.')}."
        # kubeadm's own preflight pulls them before it changes anything.
        yield Note(message) if kind == "kubeadm" else Gap(message, "Load the images on the host, or check by hand.")
