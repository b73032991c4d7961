"""Each master against the others. A restart makes its files count, and each is alone for part of an upgrade."""

from __future__ import annotations

import fnmatch
import json
from collections.abc import Callable, Iterator, Mapping
from typing import Literal, TypeVar

from ...api import FAIL, KUBERNETES, MASTER, POST, WARN, Advice, Area, Code, Events, Examined, Finding, Fix, Host
from ...api import Installer, Moment, NotApplicable, Note, Observe, Observed, Place, Ref, Run, Status, by_hand, command
from ...api import host_check, listed, probes, risk, shell, shell_file
from ...common.settings.diff import diff
from ...common.settings.manifest_files import MANIFESTS_PROBE
from .master import API_SERVER, Keys, Master, master_of

T = TypeVar("T")
_Versioned = tuple[str, dict[str, str | None]]
Purpose = Literal["tokens", "encryption"]
TOKEN_KEYS = Code(
    "token_keys",
    "A master does not accept the key with which service-account tokens are signed, so it refuses pods' requests.",
    severity=[FAIL],
    fix="Copy the keys from a master whose tokens work, and restart the API server and the controller manager.",
)
ENCRYPTION_KEYS = Code(
    "encryption_keys",
    "A master lacks the key with which another encrypts objects in etcd, so it cannot read them.",
    severity=[FAIL],
    fix="Give every master all of the keys, in the same order, and restart each API server.",
)
NAME_MISSING = Code(
    "name_missing",
    "A master's certificate lacks the name by which clients call the API, so their connections to it fail.",
    severity=[FAIL],
    fix="Issue the certificate anew with that name, and restart the API server.",
)
SETTINGS_DIFFER = Code(
    "settings_differ",
    "Masters differ in a setting, so what a client gets depends on the master that serves it.",
    severity=[FAIL, WARN],
    fix="Give all masters one value, in their manifests and in what an upgrade writes those from.",
)

_ISSUER = "--service-account-issuer"
# Each may be changed one master at a time by adding a value first, so only values with nothing in common count.
_VITAL = (_ISSUER, "--api-audiences", "--service-cluster-ip-range", "--cluster-cidr")
_PER_MACHINE = ("--advertise-address", "--bind-address", "--etcd-servers", "--external-hostname", "--apiserver-count")
# For each purpose: its code, the keys' name, and what follows if they differ.
_KEYS: dict[Purpose, tuple[Code, str, str]] = {
    "tokens": (TOKEN_KEYS, "service-account keys", "tokens that one API server signs are refused by another"),
    "encryption": (ENCRYPTION_KEYS, "encryption keys", "Secrets that one API server stores cannot be read by another"),
}


def _probes(run: Run) -> list[str]:
    script = shell_file(__file__, "probe.sh")
    return [MANIFESTS_PROBE, probes.block(script, folder=Installer.manifests, kubeconfig=Installer.admin_kubeconfig)]


def _compare(observed: Observed) -> Events:
    masters: dict[str, Master] = {host: master for host, master in observed.hosts.items() if master}
    if len(masters) < 2:
        return
    for purpose, (_code, words, _harm) in _KEYS.items():
        known = {host: keys for host, master in masters.items() if (keys := master[purpose])}
        for host, others in _odd_ones(known, _clash):
            yield _keys_differ(host, purpose, known[host], f"those of {listed(others)}")
        if len(known) < len(masters) or len({keys["scheme"] for keys in known.values()} - {""}) > 1:
            unseen = [host for host in masters if host not in known] or list(known)
            yield from (Note(f"Its {words} could not be compared with the other masters'.", host) for host in unseen)
    yield from _missing_names(masters)
    for program in sorted({program for master in masters.values() for program in master["settings"]}):
        yield from _settings(program, {host: one for host, one in masters.items() if program in one["settings"]})


@host_check(
    codes=[TOKEN_KEYS, ENCRYPTION_KEYS, NAME_MISSING, SETTINGS_DIFFER],
    area=Area.CONTROL_PLANE,
    platforms=[KUBERNETES],
    roles=[MASTER],
    probes=_probes,
    remember=True,
    compare=_compare,
    moments=[Moment.BEFORE_MASTER, Moment.AFTER_MASTER],
)
def master_agreement(host: Host, run: Run) -> Events:
    """The masters agree on service-account keys, encryption keys, certificate names and settings."""
    master = master_of(host)
    if master is None:
        raise NotApplicable(f"{host.installer.manifests} has no manifest of the API server.")
    host.require_access("agreement")
    yield Examined(1)
    yield Observe(master)
    for purpose, keys in ((purpose, master[purpose]) for purpose in _KEYS):
        before = run.before_node[purpose] if run.before_node and run.phase == POST else None
        if keys and purpose == "tokens" and _refuses(keys, keys):
            yield _keys_differ(host.name, purpose, keys, "the key with which it signs tokens itself")
        # A gate sees one master. What that had before is what those that are still to come have.
        elif keys and before and _refuses(keys, before):
            yield _keys_differ(host.name, purpose, keys, "those that it had before its upgrade")


def _refuses(reader: Keys, writer: Keys) -> bool:
    """A rotation adds the new key everywhere before any master uses it, and so is no refusal."""
    if len({reader["scheme"], writer["scheme"]} - {""}) > 1:
        return False
    if writer["used"]:
        return not set(writer["used"]) <= set(reader["accepted"])
    return set(writer["accepted"]).isdisjoint(reader["accepted"])


def _clash(one: Keys, other: Keys) -> bool:
    return _refuses(one, other) or _refuses(other, one)


def _odd_ones(values: Mapping[str, T], clash: Callable[[T, T], bool]) -> Iterator[tuple[str, list[str]]]:
    """The hosts that clash with the most others, each with those others."""
    # Most hosts are alike, so each distinct value is compared only once.
    texts = {host: json.dumps(value, sort_keys=True, default=sorted) for host, value in values.items()}
    distinct = {texts[host]: value for host, value in values.items()}
    clashing = {}
    for text, value in distinct.items():
        opposed = {other for other in distinct if clash(value, distinct[other])}
        clashing[text] = [host for host in values if texts[host] in opposed]
    against = {host: list(filter(host.__ne__, clashing[texts[host]])) for host in values}
    most = max(map(len, against.values()), default=0)
    return ((host, others) for host, others in against.items() if others and len(others) == most)


def _finding(code: Code, status: Status, host: str, what: str, message: str, fix: Fix) -> Finding:
    return Finding(code, status=status, subject=Ref.on_host(host, what), message=message, fix=fix, host=host)


def _keys_differ(host: str, purpose: Purpose, keys: Keys, others: str) -> Finding:
    code, words, harm = _KEYS[purpose]
    message = f"The {words} of {host}, in {keys['path']}, do not match {others}. Once it has restarted, {harm}."
    if purpose == "tokens":
        fix = by_hand(
            f"Keep a copy of {keys['path']} and of the signing key. Then copy both from a master whose tokens work, "
            "and restart the API server and the controller manager here."
        )
    else:
        fix = risk("Whatever was stored with a key that is then deleted cannot be read again.") + by_hand(
            "Give every master all of the keys, under the same names and with the same one first, and restart each "
            "API server. Delete no key until every Secret has been written anew."
        )
    return _finding(code, FAIL, host, words, message, fix)


def _missing_names(masters: Mapping[str, Master]) -> Events:
    """Only a name that another master's certificate has counts: otherwise something else ends the clients' TLS."""
    machines = {name for master in masters.values() for name in master["own_names"]}
    for name in sorted({name for master in masters.values() for name in master["api_names"]} - machines):
        known = {host: names for host, master in masters.items() if (names := master["certified_names"]) is not None}
        having = [host for host, names in known.items() if any(fnmatch.fnmatchcase(name, one) for one in names)]
        for host in known if having else ():
            if host not in having and name in masters[host]["api_names"]:
                path = masters[host]["certificate"]
                message = (
                    f"Clients call the API as {name}, but {path} on {host} lacks that name, unlike that of "
                    f"{listed(having)}. Each connection that {host} gets fails, and all do while the others restart."
                )
                look = shell(command("openssl", "x509", "-noout", "-text", "-in", path), on=Place.HOST)
                fix = look + by_hand(
                    f"Issue the certificate anew with {name} among its names, and restart the API server. "
                    "A renewal is not enough, since it copies the old names."
                )
                yield _finding(NAME_MISSING, FAIL, host, name, message, fix)


def _settings(program: str, masters: Mapping[str, Master]) -> Events:
    settings = {host: master["settings"][program] for host, master in masters.items()}
    for flag in _VITAL:
        values = {host: set(value.split(",")) for host, one in settings.items() if (value := one.get(flag))}
        for host, others in _odd_ones(values, set.isdisjoint):
            ours, theirs = settings[host][flag], settings[others[0]][flag]
            message = f"{program} on {host} has {flag}={ours}, but {theirs} on {listed(others)}. "
            message += "What a client gets depends on the master that serves it."
            status = FAIL if (program, flag) == (API_SERVER, _ISSUER) else WARN
            fix = by_hand("Give all masters one value, in their manifests and in what an upgrade writes those from.")
            yield _finding(SETTINGS_DIFFER, status, host, f"{program} {flag}", message, fix)

    # What is each machine's own is left out, so that masters which agree are alike.
    shared = {
        host: (masters[host]["versions"][program], {k: v for k, v in one.items() if k not in _PER_MACHINE})
        for host, one in settings.items()
    }
    for host, others in _odd_ones(shared, lambda one, other: bool(_differences(one, other))):
        names = _differences(shared[host], shared[others[0]])
        yield Advice(f"Its {program} differs from that of {listed(others)} in {listed(names, 6)}.", host)


def _differences(one: _Versioned, other: _Versioned) -> list[str]:
    """Each is a version with its settings. Each release has flags of its own, so two releases are not compared."""
    if one[0] != other[0]:
        return []
    found = diff(one[1], other[1], [*_PER_MACHINE, *_VITAL])
    return sorted([*found.lost, *found.changed, *found.gained])
