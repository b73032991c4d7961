"""Secrets, cut down to their public certificates as they arrive."""

from __future__ import annotations

import base64
from dataclasses import dataclass

from ..._formats.certificates import BadCertificate, Certificate, parse_bundle
from ..api import SECRETS, Json, Ref, annotations_of, dig, entries, name_of, namespace_of

_SERVICE_ANNOTATIONS = [f"service.{stage}.openshift.io/originating-service-name" for stage in ("beta", "alpha")]
_ROTATION_ANNOTATION = "auth.openshift.io/certificate-not-after"
# Most Secrets are of these types, and the server need not send them.
_OTHER_TYPES = (
    "kubernetes.io/service-account-token",
    "kubernetes.io/dockercfg",
    "kubernetes.io/dockerconfigjson",
    "bootstrap.kubernetes.io/token",
    "helm.sh/release.v1",
)


@dataclass(frozen=True)
class TlsSecret:
    namespace: str
    name: str
    # The leaf first. Empty where the Secret holds none, or it is redacted.
    chain: list[Certificate]
    damaged: bool
    # The Service for which OpenShift's service CA issued it.
    service: str
    rotates: bool

    @property
    def subject(self) -> Ref:
        return Ref("Secret", self.namespace, self.name)

    def services(self) -> set[str]:
        """The names of the Services of its namespace that it is for."""
        if not self.chain:
            return set()
        suffix = f".{self.namespace}.svc"
        return {
            self.service,
            *(name.removesuffix(suffix) for name in _dns_names(self.chain[0]) if name.endswith(suffix)),
        }


def decode_bundle(encoded: str) -> list[Certificate]:
    """Raises BadCertificate."""
    try:
        pem = base64.b64decode(encoded)
    except ValueError:
        # A redaction, or PEM that a tool has decoded already.
        pem = b""
    return parse_bundle(encoded if "-----" in encoded else pem)


def _parse_secret(item: Json) -> TlsSecret:
    annotations = annotations_of(item)
    # A static pod's revisions keep copies, which expire unused.
    copy = any(dig(o, "name", "").startswith("revision-status-") for o in entries(item, "metadata.ownerReferences"))
    try:
        chain, damaged = [] if copy else decode_bundle(str(dig(item, "data", {}).get("tls.crt") or "")), False
    except BadCertificate:
        chain, damaged = [], True
    service = next(filter(None, map(annotations.get, _SERVICE_ANNOTATIONS)), "")
    return TlsSecret(namespace_of(item), name_of(item), chain, damaged, service, _ROTATION_ANNOTATION in annotations)


def _dns_names(certificate: Certificate) -> list[str]:
    from cryptography import x509

    try:
        names = certificate.parsed.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except (x509.ExtensionNotFound, x509.DuplicateExtension, x509.UnsupportedGeneralNameType, ValueError):
        return []
    return list(names.get_values_for_type(x509.DNSName))


TLS_SECRETS = SECRETS.view(_parse_secret).where(field_selector=",".join(f"type!={name}" for name in _OTHER_TYPES))
