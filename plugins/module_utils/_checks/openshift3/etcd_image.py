"""The check etcd_image: openshift-ansible moves a master's etcd into a static pod, whose image may be older."""

from __future__ import annotations

import re

from ..._evidence.installers.openshift import NODE_DIR, upgrade_playbook
from ..._formats.images import version_of
from ..api import ETCD, FAIL, MASTER, OPENSHIFT3, PRE, Area, Code, Effect, Events, Examined, Finding, Host
from ..api import NotApplicable, NotCarried, Observe, Part, Place, Ref, Run, Version, back_up, by_hand, host_check
from ..api import parse_version, probes, shell
from ..common.hosts.basics import seconds_for, time_limit
from ..common.openshift.openshift_ansible import refusal_status, require_release

WILL_GO_BACK = Code(
    "will_go_back",
    "The upgrade would replace etcd with an older minor, which refuses the data.",
    severity=[FAIL],
    fix="Take a snapshot, and set etcd_image in the inventory to an image of the etcd that runs now.",
)
WENT_BACK = Code(
    "went_back",
    "The static pod's etcd is of an older minor than the etcd that ran before the upgrade, so it refuses the data.",
    effects=[Effect.CANNOT_START],
    severity=[FAIL],
    fix="Put an image of the earlier etcd into the static pod's manifest and into etcd_image. Leave the data as it is.",
)

_MANIFEST = f"{NODE_DIR}/pods/etcd.yaml"
# An sosreport's list.
_PACKAGES = "/installed-rpms"
# With one of these, etcd runs in a container, and the package only supplies etcdctl.
_CONTAINER_UNITS = ("/etc/systemd/system/etcd_container.service", "/etc/systemd/system/etcd.service")
# From roles/etcd/defaults/main.yaml. Both 3.10 and 3.11 stay with this minor.
_DEFAULT = Version(3, 2)
_IMAGE_VARIABLES = ("etcd_image", "osm_etcd_image")


def _probes(run: Run) -> list[str]:
    package = probes.run("package of etcd", "rpm", "rpm -q etcd", seconds_for(run))
    on_master = f"if ug_has /etc/origin/master; then\n{probes.read(_PACKAGES)}\n{package}\nfi"
    return [probes.read(_MANIFEST), *map(probes.stat, _CONTAINER_UNITS), on_master]


@host_check(
    codes=[WILL_GO_BACK, WENT_BACK],
    area=Area.CONTROL_PLANE,
    platforms=[OPENSHIFT3],
    roles=[ETCD],
    options=time_limit(30),
    probes=_probes,
    remember=True,
)
def etcd_image(host: Host, run: Run) -> Events:
    """The etcd that openshift-ansible puts in a master's static pod is not of an older minor than the one before."""
    if MASTER not in host.roles or not host.commands("package of etcd"):
        raise NotApplicable("Only on a master does etcd become a static pod.")
    yield from _before(host, run) if run.phase == PRE else _after(host, run)


def _before(host: Host, run: Run) -> Events:
    release = require_release(run)
    in_pod = host.exists(_MANIFEST)
    running = _in_manifest(host) if in_pod else _in_package(host)
    if running is None:
        raise NotApplicable("Neither a package nor an image's tag gives etcd's version here.")
    yield Observe({"version": str(running), "packaged": not in_pod})
    image = next(filter(None, map(host.inventory.variable, _IMAGE_VARIABLES)), None)
    coming = version_of(str(image)) if image else _DEFAULT
    if coming is None:
        raise NotCarried(
            "The inventory's etcd image has no version in its tag.", f"See that it is not below {running}."
        )
    yield Examined(1)
    if coming.series < running.series:
        message = (
            f"etcd is {running}, and openshift-ansible {release} will run etcd {coming} in its place. "
            "That refuses the newer data, so the API goes down in the middle of the upgrade."
        )
        fix = by_hand(
            f"Take a snapshot. Then set etcd_image in the inventory to an image of etcd {running}, "
            f"or have your vendor take the cluster back to etcd {coming} first."
        )
        yield Finding(
            WILL_GO_BACK,
            status=refusal_status(run),
            subject=host.subject("etcd"),
            message=message,
            fix=fix,
            shared_fault="etcd",
        )


def _after(host: Host, run: Run) -> Events:
    before, now = parse_version((run.before or {}).get("version")), _in_manifest(host)
    if before is None or now is None:
        raise NotApplicable("Applies where the baseline has etcd's version, and a static pod's image gives it now.")
    yield Examined(1)
    # Whoever takes the cluster back on purpose takes the package back too.
    if now.series < before.series and not (run.before["packaged"] and _in_package(host) != before):
        message = (
            f"etcd was {before} before the upgrade, and {_MANIFEST} now runs {now}. "
            "Its data cannot be downgraded that way, so this etcd does not start."
        )
        fix = shell(back_up(_MANIFEST), on=Place.HOST, purpose="Keep a copy outside the folder that the kubelet reads.")
        fix += by_hand(
            f"Set image in {_MANIFEST}, and etcd_image in the inventory, to your registry's image of etcd {before}. "
            "The kubelet then restarts the pod. Leave the data as it is."
        )
        fix += upgrade_playbook(run.target, masters=True, purpose="Once the API answers, go on with the upgrade.")
        yield Finding(
            WENT_BACK,
            status=FAIL,
            subject=host.subject("etcd"),
            message=message,
            fix=fix,
            affects={Ref.part(Part.ETCD), Ref.part(Part.ETCD, host.name)},
            shared_fault="etcd",
        )


def _in_manifest(host: Host) -> Version | None:
    image = re.search(r"""(?m)^[ -]*image: *["']?([^\s"']+)""", host.text(_MANIFEST) or "")
    return version_of(image[1]) if image else None


def _in_package(host: Host) -> Version | None:
    if any(map(host.exists, _CONTAINER_UNITS)):
        return None
    packages = (
        host.text(_PACKAGES) if not host.running and host.exists(_PACKAGES) else host.output("package of etcd").text
    )
    found = re.search(r"(?m)^etcd-(\d+\.\d+\.\d+)-", packages or "")
    return parse_version(found[1]) if found else None
