"""What Kubespray will not take from an inventory: by the word of its checkout, and by the table."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from ..._evidence.checkout import Checkout
from ..._releases.kubespray import CHANGES, FIRST_RELEASE
from ..api import FAIL, WARN, Code, Finding, Host, Note, Status, Version, bounded, by_hand, excerpt, listed
from ..api import parse_version
from .codes import REFUSED, UNKNOWN_VERSION, WRONG_TYPE

_IF_GIVEN = "If you give Kubespray another value with -e, give it to this playbook too."
# As in runc_binary_checksum: "{{ runc_checksums[image_arch][runc_version] }}".
_CHECKSUM = re.compile(r"(\w+_checksums)\[image_arch\]\[(\w+_version)\]")
_ALIAS = re.compile(r"\{\{ (\w+_version) \}\}")
_VERSION = re.compile(r"v?\d[\w.+-]{0,40}", re.ASCII)


def about(host: Host, code: Code, status: Status, variable: str, message: str, advice: str) -> Finding:
    subject, fix = host.subject(variable), by_hand(advice)
    return Finding(code, status=status, subject=subject, message=message, fix=fix, shared_fault=variable)


def by_table(host: Host, target: Version, assumed: str) -> Iterator[Finding]:
    names = host.inventory.names()
    for change in (change for change in CHANGES if change.since <= target.minor):
        for name in change.variables:
            if name in names and change.is_refused(host.inventory.variable(name)):
                message = (
                    f"{name} {change.flaw}. Kubernetes {target} needs Kubespray {FIRST_RELEASE[change.since]} or "
                    f"later, which stops over that.{assumed}"
                )
                yield about(host, REFUSED, FAIL, name, message, f"{change.advice} {_IF_GIVEN}")


def by_checkout(host: Host, checkout: Checkout) -> Iterator[Finding | Note]:
    names = host.inventory.names()
    yield from _pins(host, checkout, names)
    yield from _assertions(host, checkout)
    # Not the other way round: several variables that take a list have {} for their default.
    for name in sorted(name for name, default in checkout.defaults.items() if isinstance(default, list)):
        if name in names and isinstance(value := checkout.value(name), dict) and value:
            message = f"{name} is a mapping, and its default in {checkout.path} is a list."
            yield about(host, WRONG_TYPE, WARN, name, message, "Write it as that release's sample inventory does.")


def kubernetes_versions(checkout: Checkout) -> list[Version]:
    """Those that it can install, the newest first."""
    versions = filter(None, map(parse_version, _versions_in(checkout.value("kubelet_checksums"))))
    return sorted(versions, key=lambda version: version.release, reverse=True)


def _assertions(host: Host, checkout: Checkout) -> Iterator[Finding | Note]:
    assertions = checkout.assertions()
    for failed in (one for one in assertions if one.holds is False):
        message = f"Kubespray stops at its task '{excerpt(failed.task, 120)}', which needs: {excerpt(failed.condition)}"
        advice = f"Correct {listed(failed.variables, 6) or 'the inventory'}. {_IF_GIVEN}"
        yield about(host, REFUSED, FAIL, next(iter(failed.variables), bounded(failed.task, 120)), message, advice)
    if unasked := sum(one.holds is None for one in assertions):
        yield Note(
            f"{unasked} of the {len(assertions)} assertions in {checkout.path} could not be worked out. "
            "Those about addresses need the collection ansible.utils and the library netaddr."
        )


def _pins(host: Host, checkout: Checkout, names: Collection[str]) -> Iterator[Finding]:
    known: dict[str, list[str]] = defaultdict(list)
    own_checksum = set()
    for name, default in checkout.defaults.items():
        if name.endswith("_checksum") and (found := _CHECKSUM.search(str(default))):
            table, variable = found.groups()
            if variable not in names and (alias := _ALIAS.fullmatch(str(checkout.defaults.get(variable)))):
                variable = alias[1]
            if name in names:
                own_checksum.add(variable)
            elif variable in names:
                known[variable] += _versions_in(checkout.value(table))
    for variable, versions in known.items():
        pinned = str(checkout.value(variable))
        if versions and variable not in own_checksum and _VERSION.fullmatch(pinned) and pinned not in versions:
            message = f"{variable} is {pinned}, for which {checkout.path} has no checksum, so its download stops."
            advice = f"Remove {variable}, or choose one of {listed(dict.fromkeys(versions), 5)}. {_IF_GIVEN}"
            yield about(host, UNKNOWN_VERSION, FAIL, variable, message, advice)


def _versions_in(table: Any) -> list[str]:
    """Of any architecture. A checksum of 0 stands for a build that does not exist."""
    builds = [one for one in table.values() if isinstance(one, dict)] if isinstance(table, dict) else []
    return list(dict.fromkeys(str(version) for one in builds for version, checksum in one.items() if checksum))
