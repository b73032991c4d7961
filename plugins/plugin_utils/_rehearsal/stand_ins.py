"""What a program gets in place of a cluster's keys, kubeconfigs and addresses, and of the files that were not read."""

from __future__ import annotations

import functools
import ipaddress
import json
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta, timezone

from ...module_utils._formats.arguments import Flag
from ...module_utils._formats.config_files import parse_config
from .trial import Trial

PEM, KUBECONFIG, NODE = "/stand-in.pem", "/stand-in.kubeconfig", "node"
ADDRESSES = {4: "198.51.100.1", 6: "2001:db8::1"}

# Names of flags and of fields, by the sort of file that they name.
_NAMES_KUBECONFIG = re.compile(r"kubeconfig(file)?$|webhook-config-file$", re.IGNORECASE)
_NAMES_PEM = re.compile(r"(cert|certificate|authority|key|ca)(-?file|bundle)?$", re.IGNORECASE)
_PATH_FIELD = re.compile(r"""(\w+)["']?: *["']?([\w.@+/-]+)""")
_LEAST = {
    "--audit-policy-file": {"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [{"level": "None"}]},
    "--encryption-provider-config": {
        "apiVersion": "apiserver.config.k8s.io/v1",
        "kind": "EncryptionConfiguration",
        "resources": [{"resources": ["secrets"], "providers": [{"identity": {}}]}],
    },
    "--admission-control-config-file": {"apiVersion": "apiserver.config.k8s.io/v1", "kind": "AdmissionConfiguration"},
}
_NEED_A_CONFIGURATION = ("EventRateLimit", "ImagePolicyWebhook")
# Where such a file was not read, its flag is left out.
_NEEDS_ITS_FILE = re.compile(r"--(config|(authentication|authorization)-config|(tracing|egress-selector)-config-file)")


def unread_files(trial: Trial) -> list[str]:
    """The configuration files that its flags name, and that the rehearsal does not have."""
    named = (flag for flag in trial.flags if flag.name in _LEAST or _NEEDS_ITS_FILE.fullmatch(flag.name))
    return [flag.value for flag in named if flag.value and flag.value not in trial.files]


def usable_flags(trial: Trial) -> list[Flag]:
    """Without those whose file is not here, or whose value a pod's variable gives."""
    unread = unread_files(trial)
    lost = (flag for flag in trial.flags if _NEEDS_ITS_FILE.fullmatch(flag.name) and flag.value in unread)
    left_out = {*lost, *(flag for flag in trial.flags if "$(" in flag.value)}
    flags = [flag for flag in trial.flags if flag not in left_out]
    if any(flag.name == "--admission-control-config-file" and flag.value in unread for flag in flags):
        return list(map(_without_configured_plugins, flags))
    return flags


def _without_configured_plugins(flag: Flag) -> Flag:
    if flag.name != "--enable-admission-plugins":
        return flag
    return replace(flag, value=",".join(name for name in flag.items if name not in _NEED_A_CONFIGURATION))


def files_for(trial: Trial) -> dict[str, str]:
    files = {PEM: pem(), KUBECONFIG: kubeconfig()}
    own = {path: file.text for path, file in trial.files.items() if file.text is not None}
    for flag in trial.flags:
        files |= {path: text for path, text in _named_by(flag) if path not in trial.files}
        # A webhook's kubeconfig comes with its address and its login covered. All that can be asked is that it parses.
        if _NAMES_KUBECONFIG.search(flag.name) and not parse_config(own.get(flag.value, ""))[1]:
            own[flag.value] = kubeconfig()
    for path, text in own.items():
        for name, value in _PATH_FIELD.findall(text):
            if (value.startswith("/") or name.endswith("File")) and (content := _content_for(name)):
                files[posixpath.join(posixpath.dirname(path), value)] = content
    return files | own


def _named_by(flag: Flag) -> Iterator[tuple[str, str]]:
    if flag.name in _LEAST:
        yield flag.value, json.dumps(_LEAST[flag.name])
    elif (content := _content_for(flag.name)) or flag.name.endswith(("-file", "--cloud-config")):
        # As in --tls-sni-cert-key=a.crt,a.key:name.
        yield from ((path, content) for path in flag.value.partition(":")[0].split(",") if path)


def _content_for(name: str) -> str:
    return kubeconfig() if _NAMES_KUBECONFIG.search(name) else pem() if _NAMES_PEM.search(name) else ""


def any_address(text: str) -> str:
    """One address for all of a family, so that nodes which differ in nothing else are tried once."""
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return text
    is_special = address.is_loopback or address.is_unspecified or address.is_multicast or address.is_link_local
    return text if is_special else ADDRESSES[address.version]


def kubeconfig() -> str:
    return json.dumps(
        {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": NODE, "cluster": {"server": "https://127.0.0.1:1", "certificate-authority": PEM}}],
            "users": [{"name": NODE, "user": {"client-certificate": PEM, "client-key": PEM}}],
            "contexts": [{"name": NODE, "context": {"cluster": NODE, "user": NODE}}],
            "current-context": NODE,
        }
    )


@functools.cache
def pem() -> str:
    """A new authority's certificate and its key. Each program takes from it the one that it is looking for."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    key, now, day = ec.generate_private_key(ec.SECP256R1()), datetime.now(timezone.utc), timedelta(days=1)
    name = x509.Name.from_rfc4514_string("CN=stand-in")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + 365 * day)
    certificate = builder.add_extension(x509.BasicConstraints(True, None), critical=True).sign(key, hashes.SHA256())
    private = key.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption())
    return (certificate.public_bytes(Encoding.PEM) + private).decode()
