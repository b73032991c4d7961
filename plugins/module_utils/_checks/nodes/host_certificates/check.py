"""Dates and signatures of the certificates on a host."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timezone

from ...._evidence.installers.openshift import MASTER_DIR
from ...._evidence.script import quote
from ...._formats.certificates import Certificate, chains_to
from ...api import ABSENT, FAIL, WARN, Code, Effect, Events, Examined, Fix, Gap, Host, Installer, Moment, NotCarried
from ...api import Option, Part, Place, Ref, Run, Status, Unreadable, bounded, duration, format_time, host_check, listed
from ...api import probes, shell, shell_file
from ...common.hosts.basics import RESTART_PATIENCE, host_finding, number_in, require_absolute
from ...common.target.versions import assumption
from ..host_clock import host_time
from .files import KUBELET_CLIENT, parts_that_need, reissue_kubelet_login, use_of, use_renewed_login
from .openshift3 import WITH_NEW_CA, ExpiryLimit, expiry_limit
from .reading import AUTHORITY, CLIENT, FILE, Held, read_held

_SERVING = (f"{Installer.pki}/apiserver.crt", f"{MASTER_DIR}/master.server.crt")
_WARNING_DAYS = 30
_OVERDUE = " It should have been renewed by now."

EXPIRED = Code(
    "expired",
    "A certificate has expired, so whatever checks it refuses the connection. It warns if the file may be a leftover.",
    effects=[Effect.CERTIFICATE_REFUSED],
    explained_by=[Effect.CLOCK_WRONG],
    severity=[FAIL, WARN],
    fix="Check the host's clock. Then renew the certificate with the installer, and restart the programs that use it.",
)
EXPIRING = Code(
    "expiring",
    "A certificate expires soon, or a rotating one is overdue for renewal. It fails if the upgrader stops over that.",
    severity=[FAIL, WARN],
    fix="Renew the certificate with the installer. For a kubelet's, approve its pending request.",
)
NOT_YET_VALID = Code(
    "not_yet_valid",
    "A certificate starts after the host's present time, which usually means that a clock is wrong.",
    effects=[Effect.CERTIFICATE_REFUSED],
    explained_by=[Effect.CLOCK_WRONG],
    severity=[FAIL, WARN],
    fix="Correct the clock of this host, or of the one that issued the certificate.",
)
UNTRUSTED = Code(
    "untrusted",
    "A certificate was not signed by the authority that must accept it, as happens when only one of them is replaced.",
    effects=[Effect.CERTIFICATE_REFUSED],
    severity=[FAIL, WARN],
    fix="Issue the certificate again from the cluster's authority, or put the right authority's file back.",
)
DAMAGED = Code(
    "damaged",
    "A certificate file is empty or does not parse, so the program that reads it cannot start.",
    severity=[FAIL, WARN],
    fix="Restore the file from a backup, or issue the certificate again with the installer.",
)
MISSING = Code(
    "missing",
    "A kubeconfig names a certificate file that does not exist, so its program cannot log in.",
    severity=[FAIL, WARN],
    fix="Restore the file from a backup, or write the kubeconfig anew with the installer.",
)


@dataclass(frozen=True)
class _Defect:
    code: Code
    held: Held
    # Follows the file's name in the message. Files with the same words share a finding.
    words: str
    # Set where the upgrader stops over it, with the days that are left.
    refused: tuple[ExpiryLimit, int] | None = None


def _probes(run: Run) -> list[str]:
    require_absolute(run.options["paths"], "host_certificates")
    given = (f"given {quote(path)}" for path in run.options["paths"])
    return [probes.block(shell_file(__file__, "probe.sh"), *given)]


@host_check(
    codes=[EXPIRED, EXPIRING, NOT_YET_VALID, UNTRUSTED, DAMAGED, MISSING],
    options={
        "warning_days": Option(
            int, None, f"Days of notice. By default openshift_certificate_expiry_warning_days, or {_WARNING_DAYS}."
        ),
        "paths": Option(list, (), "Further files: certificates (.crt, .cert, .pem) or kubeconfigs (any other name)."),
    },
    probes=_probes,
    moments=tuple(Moment),
)
def host_certificates(host: Host, run: Run) -> Events:
    """The host's certificates and kubeconfigs are in date, and signed by the authorities that must accept them."""
    everything = read_held(host)
    sound = [held for held in everything if not held.damage]
    now = datetime.fromtimestamp((host_time(host) or (host.answered_at,))[0], timezone.utc)
    days = run.options["warning_days"]
    if days is None:
        days = number_in(host.inventory.variable("openshift_certificate_expiry_warning_days")) or _WARNING_DAYS
    defects = [_Defect(DAMAGED, held, f"cannot be used: {held.damage}.") for held in everything if held.damage]
    for path, part, named in _named_but_absent(host):
        if host.running:
            held = Held(path, part, use_of(path, host))
            defects.append(_Defect(MISSING, held, f"cannot be used: the file {named} does not exist."))
        else:
            # An sosreport leaves out files that hold keys.
            yield Gap(f"{named}, which {path} names, is not among the files under {host.root}.")
    limit = expiry_limit(host, run)
    for held in sound:
        defects += _dates(held, now, days, limit)
        if held.part == AUTHORITY:
            defects += _refuses_server(held, sound)
        elif not held.is_bundle and held.use.signers:
            if signers := _signers(held, sound):
                defects += _trust(held, signers, now)
            elif not held.use.rotates and not any(other.path in held.use.signers for other in everything):
                yield Gap(f"{held.use.signers[0]} is absent, so what it signed is not verified.", "Restore that file.")
    yield Examined(len(everything))
    in_order = {held.path for held in sound} - {defect.held.path for defect in defects}
    yield from _findings(host, run, defects, now, has_renewed_login=KUBELET_CLIENT in in_order)
    _require_all(host, found=bool(everything))


def _require_all(host: Host, found: bool) -> None:
    host.require_access("certificates")
    for path, state in host.said("given").items():
        if state == ABSENT:
            raise Unreadable(f"{path}, from the option paths, does not exist.", "Correct paths for host_certificates.")
    if not found:
        raise NotCarried("No certificate was found on the host.", "Name the files in paths for host_certificates.")


def _named_but_absent(host: Host) -> Iterator[tuple[str, str, str]]:
    """Each kubeconfig, its entry, and the file that the entry names."""
    for place, part in host.said(f"names:{ABSENT}").items():
        path, _, named = place.partition("|")
        if use_of(path, host).replaced_by not in host.sent("certificate "):
            yield path, part, named


def _dates(held: Held, now: datetime, days: float, limit: ExpiryLimit | None) -> Iterator[_Defect]:
    certificate = held.certificates[0]
    if held.is_bundle:
        # A bundle keeps retired authorities beside the present one, so the best of them counts.
        certificate = max(held.certificates, key=lambda one: (one.not_before <= now <= one.not_after, one.not_after))
    day = certificate.not_after.date()
    if certificate.is_expired(now):
        yield _Defect(EXPIRED, held, f"expired on {day}.")
    elif now < certificate.not_before:
        yield _Defect(NOT_YET_VALID, held, f"will not be valid until {certificate.not_before:%Y-%m-%d %H:%M} UTC.")
    else:
        left, soon = certificate.not_after - now, certificate.is_expiring(now, days, held.use.rotates)
        overdue = _OVERDUE if soon and held.use.rotates else ""
        words = f"will expire on {day}, in {duration(left.total_seconds())}.{overdue}"
        if limit and left.days < limit.days and limit.holds_for(held.path, held.use.vital):
            yield _Defect(EXPIRING, held, words, (limit, left.days))
        elif soon:
            yield _Defect(EXPIRING, held, words)


def _signers(held: Held, sound: list[Held]) -> list[Held]:
    """The host's own CA files or, on a node that has none, the CA in the same kubeconfig."""
    files = [other for other in sound if other.part == FILE and other.path in held.use.signers]
    return files or [other for other in sound if other.part == AUTHORITY and other.path == held.path]


def _trust(held: Held, signers: list[Held], now: datetime) -> Iterator[_Defect]:
    leaf, *rest = held.certificates
    bundle = [certificate for signer in signers for certificate in signer.certificates]
    current = [certificate for certificate in bundle if not certificate.is_expired(now)]
    if not chains_to(leaf, bundle, rest):
        yield _Defect(UNTRUSTED, held, f"cannot be verified with {signers[0].label}: {_stranger(leaf, bundle)}.")
    elif current and not chains_to(leaf, current, rest):
        yield _Defect(EXPIRED, held, f"can be verified only with an expired CA in {signers[0].path}.")


def _refuses_server(held: Held, sound: list[Held]) -> Iterator[_Defect]:
    """A kubeconfig may be for a load balancer with another CA, so only a CA with the signer's name is judged."""
    for server in (other for other in sound if other.path in _SERVING):
        leaf, *rest = server.certificates
        own_signers = [certificate for signer in _signers(server, sound) for certificate in signer.certificates]
        namesake = any(authority.subject == leaf.issuer for authority in held.certificates)
        if namesake and chains_to(leaf, own_signers, rest) and not chains_to(leaf, held.certificates, rest):
            yield _Defect(UNTRUSTED, held, f"did not sign {server.path}: {_stranger(leaf, held.certificates)}.")


def _stranger(leaf: Certificate, bundle: list[Certificate]) -> str:
    issuer = bounded(leaf.issuer, 120)
    if any(authority.subject == leaf.issuer for authority in bundle):
        return f"the signer is another CA with the same name, {issuer}"
    return f"the signer is {issuer}"


def _locks_out_kubelet(defect: _Defect) -> bool:
    """A certificate that is embedded in its kubeconfig is never renewed, so it counts before it has expired too."""
    if defect.held.path == KUBELET_CLIENT:
        return defect.code != EXPIRING
    return (defect.held.path, defect.held.part) == (Installer.kubelet_kubeconfig, CLIENT)


def _findings(host: Host, run: Run, defects: list[_Defect], now: datetime, has_renewed_login: bool) -> Events:
    groups: dict[tuple[Code, Status, str, Fix], list[Held]] = defaultdict(list)
    ending = [defect.held for defect in defects if defect.code in (EXPIRED, EXPIRING) and defect.held.is_bundle]
    renewals = [(held.part, held.use.renewal(host)) for held in ending if held.use.vital]
    new_cas = {WITH_NEW_CA.get(fix, fix) if part == AUTHORITY else fix for part, fix in renewals}
    for defect in defects:
        use = defect.held.use
        stops = defect.code != EXPIRING and (use.vital or defect.held.path in run.options["paths"])
        status = FAIL if stops else WARN
        fix = use.renewal(host)
        if host.installer.runs_kubeadm and _locks_out_kubelet(defect):
            fix = use_renewed_login(host) if has_renewed_login else reissue_kubelet_login(host)
        if WITH_NEW_CA.get(fix) in new_cas:
            fix = WITH_NEW_CA[fix]
        consequence = _consequence(host, defect.code, status, now)
        if defect.refused:
            limit, days_left = defect.refused
            in_time = use.rotates and _OVERDUE not in defect.words
            status, consequence = limit.status, limit.consequence + assumption(run)
            fix = limit.fix(None if in_time else fix, days_left)
        groups[defect.code, status, f"{defect.words} {consequence}", fix].append(defect.held)
    for (code, status, words, fix), members in groups.items():
        # Certificate files before the kubeconfigs that repeat them.
        members.sort(key=lambda held: (held.part != FILE, held.part != CLIENT, held.path))
        message = f"{listed(held.label for held in members)} {words}"
        message = message[0].upper() + message[1:]
        if code == NOT_YET_VALID:
            fix = shell("date -u", "chronyc tracking", on=Place.HOST, purpose="Compare with the host that issued it.")
        paths = list(dict.fromkeys(held.path for held in members))
        finding = host_finding(host, code, status, paths[0], message, fix, paths=paths, count=len(paths))
        # An upgrade can make the kubelet ask for its certificate anew.
        patience = RESTART_PATIENCE if code == MISSING or KUBELET_CLIENT in paths else 0
        parts = {Part.CERTIFICATES, *(part for path in paths for part in parts_that_need(path))}
        yield replace(finding, patience=patience, affects={Ref.part(part, host.name) for part in parts})


def _consequence(host: Host, code: Code, status: Status, now: datetime) -> str:
    if code == NOT_YET_VALID:
        return f"This usually means a wrong clock, here or where it was issued; the time here is {format_time(now)}."
    if code == EXPIRED and now.timestamp() - host.answered_at > 3600:
        return f"Check the host's clock first: it says {format_time(now)}, well ahead of the controller's."
    if code == EXPIRING:
        return "Connections that depend on it will fail from then on."
    return "Connections that depend on it fail." if status == FAIL else "This matters only if it is still in use."
