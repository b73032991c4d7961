"""The images without which a node starts no pod, or no new control plane. Only their manifests are asked for."""

from __future__ import annotations

from collections import defaultdict

from ...._evidence.script import quote
from ...api import FAIL, KUBERNETES, MASTER, NEXT_MINOR, NODE, PRE, WARN, Code, Effect, Events, Examined, Finding, Fix
from ...api import Host, Installer, Moment, NotApplicable, Note, Part, Place, Ref, Run, by_hand, command, host_check
from ...api import listed, probes, shell, shell_file, verify
from ...common.hosts.basics import is_about_to_be_upgraded, seconds_for, time_limit
from ...common.hosts.registries import says_no_such_image
from ...common.target.versions import assumption, policy_severity

NO_SANDBOX_IMAGE = Code(
    "no_sandbox_image",
    "The sandbox image, which every pod needs, is not on the node and cannot be pulled.",
    [Effect.CANNOT_START],
    severity=[FAIL],
    fix="Make the registry offer the image to the node, or copy it from another node.",
)
NO_TARGET_IMAGE = Code(
    "no_target_image",
    "An image of the target is not on the node and cannot be pulled, so the upgrade will stop there.",
    severity=[FAIL, WARN],
    fix="Make the registry offer the image to the node, or load it from an archive.",
)

_PROBE = "node images"
# By curl's status.
_UNREACHABLE = {"6": "its name does not resolve", "7": "it cannot be connected to"}


def _probes(run: Run) -> list[str]:
    target, tag = run.target, ""
    if target and target.major == 1 and run.options_of["host_packages"]["check_images"]:
        tag = f"v1.{target.minor}." if target.patch is None else f"v{target}"
    ask = f'ug_run {quote(_PROBE)} sh {seconds_for(run)} "$ASK" "$R" "$TAG" {Installer.manifests}'
    only_here = "! ug_has /etc/origin /etc/machine-config-daemon && ! ug_rancher || exit"
    return [probes.block(only_here, ask, ASK=shell_file(__file__, "probe.sh"), TAG=tag)]


@host_check(
    codes=[NO_SANDBOX_IMAGE, NO_TARGET_IMAGE],
    phases=(PRE,),
    platforms=(KUBERNETES,),
    roles=(MASTER, NODE),
    options=time_limit(20),
    probes=_probes,
    moments=[Moment.BEFORE_DRAIN, Moment.BEFORE_MASTER],
)
def node_images(host: Host, run: Run) -> Events:
    """The sandbox image and the target's images are on the node, or their registry has them."""
    lines = host.output(_PROBE).text.splitlines() if host.running and host.commands(_PROBE) else []
    rows = sorted(words for line in lines if (words := line.split())[:1] in (["here"], ["absent"]))
    # Kubespray fetches or copies the images itself.
    if not (host.installer.reads_stored_config and is_about_to_be_upgraded(host, run)):
        rows = [row for row in rows if row[1] == "sandbox"]
    if not rows:
        raise NotApplicable("No runtime on a running host listed its images. That takes root, and ctr or crictl.")
    yield Examined(len(rows))
    # Nobody has yet fetched the images of a target that nobody named.
    is_expected = run.target_origin != NEXT_MINOR or any(row[:2] == ["here", "target"] for row in rows)
    lacking: dict[tuple[str, str], list[str]] = defaultdict(list)
    doubtful = []
    # host_packages reports these, under a code that waivers already name.
    reported = [image for image, answer in host.sent("image kubeadm ").items() if says_no_such_image(answer)]
    for _, use, image, *answer in (row for row in rows if row[0] == "absent" and row[2] not in reported):
        is_exact, image = not image.endswith("."), image + ("x" if image.endswith(".") else "")
        reason = "it does not have that" if is_exact and answer[0] == "404" else _UNREACHABLE.get(answer[-1])
        if reason and (use == "sandbox" or is_expected):
            lacking[use, f"{image.partition('/')[0]}: {reason}"].append(image)
        elif not (is_exact and answer[0] == "200"):
            doubtful.append(image)
    for use in dict.fromkeys(use for use, _ in lacking):
        reasons = {reason: images for (one, reason), images in lacking.items() if one == use}
        yield _finding(host, run, use, [image for images in reasons.values() for image in images], listed(reasons))
    if doubtful:
        yield Note(f"The node lacks {listed(doubtful, 4)}, and only a pull can tell whether the registry gives that.")


def _finding(host: Host, run: Run, use: str, images: list[str], reason: str) -> Finding:
    is_sandbox, subject = use == "sandbox", host.subject(f"{use} image")
    outcome = "No new pod can start here." if is_sandbox else f"The upgrade will stop at that.{assumption(run)}"
    return Finding(
        NO_SANDBOX_IMAGE if is_sandbox else NO_TARGET_IMAGE,
        status=FAIL if is_sandbox else policy_severity(run),
        subject=subject,
        message=f"The node lacks the {use} image {listed(images, 4)}, and cannot pull it from {reason}. {outcome}",
        fix=_supply(host, images),
        details={"nodes": [host.hostname], "images": images, "count": len(images)},
        affects={Ref.part(Part.RUNTIME, host.name) if is_sandbox else subject},
        shared_fault=" ".join(images),
    )


def _supply(host: Host, images: list[str]) -> Fix:
    load, look = "ctr --namespace k8s.io images import", "ctr --namespace k8s.io images list --quiet"
    if "runtime crio" in host.output(_PROBE).text:
        load, look = "podman load --input", "crictl images --output json"
    advice = by_hand(
        f"Make the registry offer {listed(images, 4)} to this node, and pull that. Or save it to an archive on a "
        f"machine that has it, and give that to {load} on this node."
    )
    # A target without a patch release ends in x.
    finds = (f"{look} | {command('grep', '-F', image.removesuffix('x'))}" for image in images)
    return advice + verify(shell(*finds, on=Place.HOST))
