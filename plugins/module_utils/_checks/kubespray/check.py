"""The check kubespray_inventory."""

from __future__ import annotations

from collections.abc import Iterator

from ..._evidence.checkout import Checkout
from ..._releases.kubespray import FIRST_RELEASE
from ..api import FAIL, KUBERNETES, PRE, WARN, Area, Events, Examined, Finding, Host, NotApplicable, Note, Observe
from ..api import Option, Run, Version, host_check, parse_version
from ..common.target.versions import assumption, stated_target
from .codes import DIFFERS, REFUSED, UNKNOWN_VERSION, WRONG_NAME, WRONG_TYPE, WRONG_VERSION
from .compare import OBSERVER, compare, describe
from .refusals import about, by_checkout, by_table, kubernetes_versions

_VERSION = "kube_version"


@host_check(
    codes=[REFUSED, WRONG_TYPE, UNKNOWN_VERSION, WRONG_VERSION, DIFFERS, WRONG_NAME],
    area=Area.CONTROL_PLANE,
    phases=[PRE],
    platforms=[KUBERNETES],
    options={
        "checkout": Option(
            str, "", "The folder of the Kubespray that will run. By default, the one that holds the inventory."
        )
    },
    observer=OBSERVER,
    compare=compare,
)
def kubespray_inventory(host: Host, run: Run) -> Events:
    """Kubespray's inventory suits the release that will read it, and agrees with the cluster."""
    has_variables = any(name.startswith(("kube_", "kubeadm_")) for name in host.inventory.names())
    if not (host.installer.writes_from_inventory and has_variables):
        raise NotApplicable("Applies to a host of Kubespray, with Kubespray's own inventory.")
    yield Examined(1)
    yield Observe(describe(host))
    reported = set()
    # The first word about a variable is the most telling.
    for event in _judge(host, run):
        if not isinstance(event, Finding):
            yield event
        elif event.subject not in reported:
            reported.add(event.subject)
            yield event


def _judge(host: Host, run: Run) -> Iterator[Finding | Note]:
    pinned, stated = parse_version(str(host.inventory.variable(_VERSION))), stated_target(run)
    # Where nobody named the target, the inventory's is a better guess than the next minor, once it has been raised.
    raised = pinned if pinned and (host.version is None or pinned.is_after(host.version)) else None
    target = stated or raised or run.target
    if target:
        yield from by_table(host, target, "" if stated or raised else assumption(run))
    if _speaks_for_a_group(host):
        if checkout := host.inventory.checkout(run.options["checkout"]):
            yield from _ask(host, run, checkout, stated or raised)
        else:
            yield Note(
                "No checkout of Kubespray holds the inventory, so only the main changes up to its release "
                f"{FIRST_RELEASE[max(FIRST_RELEASE)]} were looked for. Name one in the option checkout."
            )
    if stated and pinned and not stated.takes(pinned):
        yield _wrong_version(host, f"{_VERSION} is {pinned}", stated)


def _ask(host: Host, run: Run, checkout: Checkout, target: Version | None) -> Iterator[Finding | Note]:
    versions = kubernetes_versions(checkout)
    if target and versions and not any(map(target.takes, versions)):
        # One that was only found may yet be moved to the new release.
        status = FAIL if run.options["checkout"] else WARN
        message = f"The Kubespray in {checkout.path} installs {versions[-1]} to {versions[0]}, and has no {target}."
        advice = f"Check out a release of Kubespray whose checksums.yml lists {target}, and run these checks again."
        yield about(host, UNKNOWN_VERSION, status, "checkout", message, advice)
        return
    yield from by_checkout(host, checkout)
    if target and (coming := parse_version(str(checkout.value(_VERSION)))) and coming.series != target.series:
        yield _wrong_version(host, f"With this inventory, {_VERSION} in {checkout.path} is {coming}", target)


def _wrong_version(host: Host, state: str, target: Version) -> Finding:
    message = f"{state}, so Kubespray will install that and not {target}."
    wanted = target if target.patch is not None else f"a patch release of {target}"
    advice = f"Set {_VERSION} to {wanted} in the inventory. If you give it with -e, give it to this playbook too."
    return about(host, WRONG_VERSION, WARN, _VERSION, message, advice)


def _speaks_for_a_group(host: Host) -> bool:
    """Reading a checkout is slow, so it is done for the first host of each group that is in the play."""
    groups, in_play = host.inventory.variable("groups") or {}, host.inventory.variable("ansible_play_hosts_all")
    firsts = (
        next((name for name in groups.get(group, ()) if not in_play or name in in_play), host.name)
        for group in ("all", *host.inventory.groups)
    )
    return host.name in firsts
