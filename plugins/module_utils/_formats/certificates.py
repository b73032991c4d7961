"""X.509 certificates as plain data: when they are valid, and who really signed them."""

from __future__ import annotations

import base64
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from .._model.libraries import missing_library

SHORT_LIFETIME = timedelta(days=92)
# The kubelet, the latest of the rotators, renews by the time that a tenth of the lifetime is left.
ROTATION_SHARE = 0.1

_BEGIN = re.compile(r"-----BEGIN (?:X509 )?CERTIFICATE-----([^-]*)(-----END )?")


class BadCertificate(ValueError):
    """The text is safe to show: it never quotes the input."""


@dataclass(frozen=True)
class Certificate:
    # RFC 4514 text, such as "CN=kube-apiserver".
    subject: str
    issuer: str
    not_before: datetime
    not_after: datetime
    is_ca: bool
    # SHA-256, in hexadecimal.
    fingerprint: str
    parsed: Any = field(repr=False, compare=False)

    @property
    def lifetime(self) -> timedelta:
        return self.not_after - self.not_before

    def is_expired(self, now: datetime) -> bool:
        return now > self.not_after

    def is_expiring(self, now: datetime, days: float, rotates: bool = False) -> bool:
        """Whether it ends within `days`, or has ended.

        One that is short-lived, or known to rotate, is always near its end. It counts only once its renewal is overdue.
        """
        notice = days * 86400
        if rotates or self.lifetime <= SHORT_LIFETIME:
            notice = min(notice, self.lifetime.total_seconds() * ROTATION_SHARE)
        return (self.not_after - now).total_seconds() < notice


def parse_bundle(pem: bytes | str) -> list[Certificate]:
    """Every certificate in PEM text, in order. Keys and comments are passed over, so the list may be empty.

    Raises BadCertificate for a damaged one, and Unreadable without the cryptography library.
    """
    text = pem.decode("latin-1") if isinstance(pem, bytes) else pem
    certificates = []
    for number, (body, end) in enumerate(_BEGIN.findall(text), 1):
        certificate = _parse(body) if end else None
        if certificate is None:
            raise BadCertificate(f"certificate number {number} is cut short or damaged")
        certificates.append(certificate)
    return certificates


def chains_to(
    certificate: Certificate, bundle: Sequence[Certificate], intermediates: Sequence[Certificate] = ()
) -> bool:
    """Whether signatures lead from the certificate to one in `bundle`. Dates are not judged."""
    # Files that were appended to again and again hold a certificate many times.
    reached, unused = [certificate], [other for other in dict.fromkeys(intermediates) if other.is_ca]
    while reached:
        current = reached.pop()
        if current in bundle or any(signed_by(current, anchor) for anchor in bundle):
            return True
        signers = [other for other in unused if signed_by(current, other)]
        unused = [other for other in unused if other not in signers]
        reached += signers
    return False


def signed_by(certificate: Certificate, signer: Certificate) -> bool:
    """A new authority can reuse an old one's name, so the signature decides."""
    from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa

    if certificate.issuer != signer.subject:
        return False
    # The library's verify_directly_issued_by refuses SHA-1, which old clusters still use.
    parsed = certificate.parsed
    signed = parsed.signature, parsed.tbs_certificate_bytes
    try:
        key, digest = signer.parsed.public_key(), parsed.signature_hash_algorithm
        if isinstance(key, rsa.RSAPublicKey):
            scheme = parsed.signature_algorithm_parameters
            key.verify(*signed, scheme if isinstance(scheme, padding.PSS) else padding.PKCS1v15(), digest)
        elif isinstance(key, ec.EllipticCurvePublicKey):
            key.verify(*signed, ec.ECDSA(digest))
        else:
            key.verify(*signed)
    except (InvalidSignature, UnsupportedAlgorithm, TypeError, ValueError):
        return False
    return True


def names_in(certificate: Certificate) -> list[str]:
    """The host names and addresses that it is valid for."""
    from cryptography import x509

    try:
        names = certificate.parsed.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    except (x509.ExtensionNotFound, x509.DuplicateExtension, x509.UnsupportedGeneralNameType, ValueError):
        return []
    return [str(name.value).lower() for name in names if isinstance(name, x509.DNSName | x509.IPAddress)]


def _parse(body: str) -> Certificate | None:
    try:
        from cryptography import x509
        from cryptography.hazmat.primitives import hashes
    except ImportError:
        raise missing_library("cryptography") from None
    # Distributions ship Ansible with older ones.
    if not hasattr(x509.Certificate, "not_valid_after_utc"):
        raise missing_library("cryptography>=42")
    try:
        with warnings.catch_warnings():
            # Serial numbers of zero or less, and overlong names, draw warnings, but clusters accept them.
            warnings.simplefilter("ignore")
            parsed = x509.load_der_x509_certificate(base64.b64decode(body))
            subject, issuer = parsed.subject.rfc4514_string(), parsed.issuer.rfc4514_string()
            is_ca = _is_ca(parsed, self_issued=subject == issuer)
        dates = parsed.not_valid_before_utc, parsed.not_valid_after_utc
    except (ValueError, TypeError, KeyError, x509.InvalidVersion):
        return None
    return Certificate(subject, issuer, *dates, is_ca, parsed.fingerprint(hashes.SHA256()).hex(), parsed)


def _is_ca(parsed: Any, self_issued: bool) -> bool:
    from cryptography import x509

    try:
        return bool(parsed.extensions.get_extension_for_class(x509.BasicConstraints).value.ca)
    except x509.ExtensionNotFound:
        return self_issued and parsed.version == x509.Version.v1
    except (ValueError, x509.DuplicateExtension, x509.UnsupportedGeneralNameType):
        return self_issued
