"""CertificateSigningRequests, as far as they tell which kubelet waits for what."""

from __future__ import annotations

import base64
import warnings
from dataclasses import dataclass

from ...api import Json, Kind, dig, entries, name_of

CLIENT, SERVING = "client", "serving"
_SIGNERS = {"kubernetes.io/kube-apiserver-client-kubelet": CLIENT, "kubernetes.io/kubelet-serving": SERVING}
_NODE = "system:node:"


@dataclass(frozen=True)
class Request:
    name: str
    # CLIENT or SERVING; empty where the request is not a kubelet's.
    purpose: str
    node: str
    requester: str
    created: str
    # When it was approved. Empty until then.
    approved: str
    issued: bool
    # The condition Denied or Failed, if it has one.
    refusal: Json


def _parse_request(item: Json) -> Request:
    requester, signer = dig(item, "spec.username", ""), dig(item, "spec.signerName", "")
    # A kubelet that has no certificate yet asks as a bootstrap user, so only the request names its node.
    identity = requester if requester.startswith(_NODE) else _common_name(dig(item, "spec.request", ""))
    node = identity.removeprefix(_NODE) if identity.startswith(_NODE) else ""
    purpose = _SIGNERS.get(signer, "")
    # Requests have had a signer only since Kubernetes 1.18.
    if signer in ("", "kubernetes.io/legacy-unknown") and (node or "bootstrap" in requester):
        purpose = SERVING if "server auth" in dig(item, "spec.usages", []) else CLIENT
    states = {dig(c, "type", ""): c for c in entries(item, "status.conditions") if str(c.get("status")) != "False"}
    created = dig(item, "metadata.creationTimestamp", "")
    approved = dig(states["Approved"], "lastUpdateTime", created) if "Approved" in states else ""
    issued, refusal = bool(dig(item, "status.certificate")), states.get("Denied") or states.get("Failed") or {}
    return Request(name_of(item), purpose, node, requester, created, approved, issued, refusal)


def _common_name(encoded: str) -> str:
    try:
        from cryptography import x509

        with warnings.catch_warnings():
            # Long node names overrun the 64 characters that a common name should have.
            warnings.simplefilter("ignore")
            subject = x509.load_pem_x509_csr(base64.b64decode(encoded)).subject
        return str(subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)[0].value)
    except (ImportError, ValueError, IndexError):
        return ""


REQUESTS = Kind(
    "CertificateSigningRequest",
    "certificatesigningrequests",
    ("certificates.k8s.io/v1", "certificates.k8s.io/v1beta1"),
    False,
    _parse_request,
    required=True,
)
