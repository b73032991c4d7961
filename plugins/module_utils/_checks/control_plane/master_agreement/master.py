"""What one master's files say of the things that all must agree on. It holds no secret."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable
from typing import TypedDict

from ...._formats.certificates import BadCertificate, names_in, parse_bundle
from ...api import PROGRAMS, Host, Part
from ...common.settings.configuration import Configuration
from ...common.settings.manifest_files import manifest_files
from ...common.settings.manifests import parse_static_pod
from ...common.settings.values import shown, spelled_alike

API_SERVER = PROGRAMS[Part.API_SERVER]
PLAIN = "identity"
_PUBLIC_KEY = re.compile(r"-----BEGIN [A-Z ]*PUBLIC KEY-----[^-]*-----END [A-Z ]*PUBLIC KEY-----")


class Keys(TypedDict):
    """By fingerprint: those with which it makes tokens or stores objects, and those that it accepts."""

    path: str
    used: list[str]
    accepted: list[str]
    # Fingerprints can be compared only if they were made alike. Empty for those that always are.
    scheme: str


class Master(TypedDict):
    # The names and addresses of the machine itself.
    own_names: list[str]
    # Each of these is None where the files do not show it.
    tokens: Keys | None
    encryption: Keys | None
    certificate: str
    certified_names: list[str] | None
    # The names by which its own clients call the API.
    api_names: list[str]
    # By program: its version, and its settings with None for a value that may be secret.
    versions: dict[str, str]
    settings: dict[str, dict[str, str | None]]


def master_of(host: Host) -> Master | None:
    files = {file.path: parse_static_pod(file.document) for file in manifest_files(host)}
    pods = {
        pod.program: pod
        for path, pod in files.items()
        if pod and pod.program != "etcd" and path == f"{host.installer.manifests}/{pod.program}.yaml"
    }
    if API_SERVER not in pods:
        return None
    server = pods[API_SERVER]
    path, pem = next(iter(host.sent("serving certificate ").items()), ("", ""))
    return Master(
        own_names=[host.name, host.hostname, server.setting("", "--advertise-address", "")],
        tokens=_token_keys(host),
        encryption=_encryption_keys(host, server),
        certificate=path,
        certified_names=None if server.flag("--tls-sni-cert-key") else _certified_names(pem),
        api_names=host.sent("api names").get("", "").lower().split(),
        versions={program: str(pod.version) for program, pod in pods.items()},
        settings={program: _public(pod) for program, pod in pods.items()},
    )


def _public(pod: Configuration) -> dict[str, str | None]:
    return {name: shown(name, value) and spelled_alike(name, value) for name, value in pod.settings.items()}


def _certified_names(pem: str) -> list[str] | None:
    """A damaged certificate is for host_certificates to report."""
    try:
        return next(map(names_in, parse_bundle(pem)), None)
    except BadCertificate:
        return None


def _token_keys(host: Host) -> Keys | None:
    files = host.sent("accepted keys ")
    if not (accepted := _fingerprints(files.values())):
        return None
    return Keys(
        path=next(iter(files)), used=_fingerprints(host.sent("signing key ").values()), accepted=accepted, scheme=""
    )


def _fingerprints(files: Iterable[str]) -> list[str]:
    """Empty unless every key of the files was read."""
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat, load_pem_public_key

    text = "\n".join(files)
    try:
        keys = [load_pem_public_key(pem.encode()) for pem in _PUBLIC_KEY.findall(text)]
    except (ValueError, UnsupportedAlgorithm):
        return []
    encoded = (key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo) for key in keys)
    return [] if "incomplete" in text.split() else [hashlib.sha256(key).hexdigest()[:24] for key in encoded]


def _encryption_keys(host: Host, server: Configuration) -> Keys | None:
    """Each list of providers writes with its first key, and reads with all of them."""
    flag = server.flag("--encryption-provider-config")
    if flag is None:
        return Keys(path="its manifest", used=[PLAIN], accepted=[PLAIN], scheme="")
    lists = [_keys_in(one) for one in host.sent("encryption providers").get("", "").split("providers")[1:]]
    if not lists or not all(lists):
        return None
    used, accepted = [keys[0] for keys in lists], [key for keys in lists for key in keys]
    return Keys(path=flag.value, used=used, accepted=accepted, scheme=host.said("agreement")["pepper"])


def _keys_in(providers: str) -> list[str]:
    """Stored data names its provider and its key, so those count too. Empty if the words are not understood."""
    keys = []
    for provider, words in re.findall(
        r"^(identity|aescbc|aesgcm|secretbox|kms) \n((?:\w+ \w+\n)*)", providers, re.MULTILINE
    ):
        names, secrets = re.findall(r"name (\w+)", words), re.findall(r"secret (\w+)", words)
        if provider in (PLAIN, "kms"):
            keys.append(" ".join([provider, *names]))
        elif names and len(names) == len(secrets):
            keys += [f"{provider} {name} {secret}" for name, secret in zip(names, secrets, strict=True)]
        else:
            return []
    return keys
