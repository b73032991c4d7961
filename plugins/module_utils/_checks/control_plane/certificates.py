"""The platform's certificates, as far as the API shows them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from ..._formats.certificates import BadCertificate, Certificate, chains_to, parse_bundle
from ..api import API_SERVICES, CONFIG_MAPS, FAIL, WARN, Area, Cluster, Code, Effect, Events, Examined, Finding, Fix
from ..api import Gap, Json, NotApplicable, Note, Option, Ref, Run, by_hand, cluster_check, command, dig, duration
from ..api import excerpt, format_time, is_platform_namespace, listed, name_of, shell
from ..common.coverage import gap_in
from ..common.pods.repairs import delete
from .distrust import DISTRUST_EVIDENCE, NOT_ACCEPTED, distrusted
from .tls_secrets import TLS_SECRETS, TlsSecret, decode_bundle

# Every API server publishes here the authorities that sign its clients and its front proxy.
AUTHORITIES = CONFIG_MAPS.where(namespace="kube-system", name="extension-apiserver-authentication").require()
_AUTHORITY_KEYS = ("client-ca-file", "requestheader-client-ca-file")


EXPIRED = Code(
    "expired",
    "A certificate has expired, or every authority in a bundle has.",
    severity=[FAIL],
    fix="Renew it with whatever issued it, and restart the programs that use it.",
)
EXPIRING = Code(
    "expiring",
    "A certificate ends soon. One that rotates counts only once its renewal is overdue.",
    severity=[WARN],
    fix="Renew it before the upgrade, with whatever issued it.",
)
DAMAGED = Code(
    "damaged",
    "A certificate cannot be parsed, so nothing can use it.",
    severity=[WARN],
    fix="Put a whole certificate in its place.",
)
UNTRUSTED = Code(
    "untrusted",
    "An APIService's caBundle did not sign the serving certificate of its backend.",
    effects=[Effect.API_UNTRUSTED],
    severity=[FAIL],
    fix="Have the serving certificate issued again, or put the authority that signed it in the caBundle.",
)


@cluster_check(
    codes=[EXPIRED, EXPIRING, DAMAGED, UNTRUSTED, NOT_ACCEPTED],
    area=Area.CONTROL_PLANE,
    needs=[API_SERVICES, AUTHORITIES],
    part_is_enough=[API_SERVICES, AUTHORITIES, TLS_SECRETS, *DISTRUST_EVIDENCE],
    options={
        "warn_days": Option(int, 30, "Warn of a certificate that ends within this many days."),
        "read_secrets": Option(bool, False, "Read Secrets from a live cluster too. Only `tls.crt` is kept."),
    },
)
def certificates(cluster: Cluster, run: Run) -> Events:
    """The cluster's authorities, APIService bundles and the certificates in platform Secrets are in date, and each
    aggregated API's serving certificate is one that its caBundle signed."""
    backends: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    apis = sorted(cluster.optional(API_SERVICES) or (), key=name_of)
    for api in apis:
        if dig(api, "spec.service") and dig(api, "spec.caBundle") and not dig(api, "spec.insecureSkipTLSVerify"):
            namespace, service = dig(api, "spec.service.namespace", ""), dig(api, "spec.service.name", "")
            backends[namespace, service, dig(api, "spec.caBundle", "")].append(name_of(api))
    authorities = cluster.optional(AUTHORITIES) or []
    for config_map in authorities:
        yield from _authorities(cluster, run, config_map)
    secrets = cluster.optional(TLS_SECRETS) or []
    serving: dict[tuple[str, str], list[TlsSecret]] = {backend[:2]: [] for backend in backends}
    namespaces = {namespace for namespace, _ in serving}
    for secret in secrets:
        for service in secret.services() if secret.namespace in namespaces else ():
            serving.get((secret.namespace, service), []).append(secret)
    untrusted: set[Ref] = set()
    for (namespace, service, bundle), names in backends.items():
        for event in _api_service(cluster, run, names, bundle, serving[namespace, service]):
            if isinstance(event, Finding):
                untrusted |= event.affects
            yield event
    # Where the Secret itself is not trusted, new pods would not help.
    refused = [finding for finding in distrusted(cluster, apis) if finding.subject not in untrusted]
    yield from refused
    of_backends = {secret.subject for found in serving.values() for secret in found}
    judged = [
        secret
        for secret in secrets
        if (secret.chain or secret.damaged)
        and (is_platform_namespace(secret.namespace) or secret.subject in of_backends)
    ]
    yield from _secrets(cluster, run, judged)
    if gap := gap_in(cluster, TLS_SECRETS):
        yield Note(gap) if judged else Gap(gap)
    elif cluster.live and not (secrets or backends or authorities or refused):
        raise NotApplicable("The API shows no certificate.")


def _authorities(cluster: Cluster, run: Run, config_map: Json) -> Events:
    for key in _AUTHORITY_KEYS:
        subject = Ref("ConfigMap", AUTHORITIES.namespace, f"{AUTHORITIES.name}:{key}")
        fix = by_hand(f"Renew the authority that the API server's --{key} names, and the certificates that it signed.")
        try:
            bundle = parse_bundle(dig(config_map, f"data.{key}", ""))
        except BadCertificate as error:
            yield _damaged(subject, f"In {key}, {error}.", fix)
        else:
            yield from _bundle(cluster, run, subject, key, bundle, fix)


def _api_service(cluster: Cluster, run: Run, names: list[str], encoded: str, serving: list[TlsSecret]) -> Events:
    subject, where = Ref("APIService", name=names[0]), f"the caBundle of {listed(names)}"
    fix = by_hand(
        f"Put the authority that signs the backend's certificate, in base64, in spec.caBundle of {listed(names)}. If "
        "an operator or a chart wrote that field, have it do so again."
    )
    try:
        bundle = decode_bundle(encoded)
    except BadCertificate as error:
        yield _damaged(subject, f"In {where}, {error}.", fix)
        return
    yield from _bundle(cluster, run, subject, where, bundle, fix)
    # Old Secrets linger beside the one in use, so one that is trusted will do.
    if bundle and serving and not any(chains_to(s.chain[0], bundle, s.chain[1:]) for s in serving):
        secret, issuer = serving[0], serving[0].chain[0].issuer
        namesake = " It holds another authority of the same name." if any(c.subject == issuer for c in bundle) else ""
        message = (
            f"The caBundle of {listed(names)} did not sign the certificate in {secret.subject}, which is from "
            f"{excerpt(issuer, 120)}.{namesake} The API server will not trust a pod that serves it."
        )
        details = {"api_services": names, "namespace": secret.namespace, "secret": secret.name}
        yield Finding(
            UNTRUSTED,
            status=FAIL,
            subject=subject,
            message=message,
            fix=_renewal(cluster, secret) if secret.service else fix,
            details=details,
            affects={Ref("APIService", name=name) for name in names},
        )


def _bundle(cluster: Cluster, run: Run, subject: Ref, where: str, bundle: Sequence[Certificate], fix: Fix) -> Events:
    """A bundle keeps old authorities beside their successors, so the one that lasts longest decides."""
    if bundle:
        yield Examined(1)
        newest = max(bundle, key=lambda c: c.not_after)
        yield from _expiry(cluster, run, subject, f"The newest authority in {where}", newest, fix)


def _damaged(subject: Ref, message: str, fix: Fix) -> Finding:
    return Finding(DAMAGED, status=WARN, subject=subject, message=message, fix=fix)


def _secrets(cluster: Cluster, run: Run, secrets: list[TlsSecret]) -> Events:
    yield Examined(len(secrets))
    copies: dict[str, list[TlsSecret]] = defaultdict(list)
    # An operator's own Secret comes before the copies that it hands out.
    for secret in sorted(secrets, key=lambda s: (not s.rotates, not s.namespace.endswith("-operator"), s.subject)):
        if secret.damaged:
            yield _damaged(secret.subject, "Its tls.crt cannot be parsed.", _renewal(cluster, secret))
        else:
            copies[secret.chain[0].fingerprint].append(secret)
    for secret, *others in copies.values():
        what = "The certificate" + (f", also in {listed(str(other.subject) for other in others)}," if others else "")
        fix = _renewal(cluster, secret)
        yield from _expiry(cluster, run, secret.subject, what, secret.chain[0], fix, secret.rotates)


def _expiry(
    cluster: Cluster, run: Run, subject: Ref, what: str, certificate: Certificate, fix: Fix, rotates: bool = False
) -> Events:
    if not certificate.is_expiring(cluster.now, run.options["warn_days"], rotates):
        return
    end, name = format_time(certificate.not_after), excerpt(certificate.subject, 120)
    distance = duration(abs((certificate.not_after - cluster.now).total_seconds()))
    details = {"not_after": end, "certificate": name}
    if certificate.is_expired(cluster.now):
        message = f"{what} expired {distance} ago, at {end} ({name}). Connections that rely on it fail."
        yield Finding(EXPIRED, status=FAIL, subject=subject, message=message, fix=fix, details=details)
    else:
        message = f"{what} expires in {distance}, at {end} ({name})."
        yield Finding(EXPIRING, status=WARN, subject=subject, message=message, fix=fix, details=details)


def _renewal(cluster: Cluster, secret: TlsSecret) -> Fix:
    where = ("secret", "-n", secret.namespace, secret.name)
    if secret.service:
        renew = shell(delete(cluster.cli, *where), purpose="The service CA issues a new one.")
        return renew + by_hand("Then restart the pods that mount it.")
    if secret.rotates:
        return shell(
            "oc get clusteroperators", purpose="Its operator should have renewed it: find out what stops that operator."
        )
    renew = by_hand(
        "Put a renewed certificate in this Secret, or have what issued it do so, and restart the pods that mount it."
    )
    return renew + shell(command(cluster.cli, "describe", *where))
