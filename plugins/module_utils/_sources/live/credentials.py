"""Turn a login into a TLS context and an Authorization header, with the kubernetes client's loader."""

from __future__ import annotations

import contextlib
import os
import ssl
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

from ..._formats.certificates import BadCertificate, parse_bundle
from ..._formats.objects import Json, dig
from ..._formats.paths import looks_like_path
from ..._model.errors import Unreadable
from ..._model.text import excerpt
from .exec_plugin import run_exec_plugin
from .kubeconfig import PATH_KEYS, Login

_OWN_CREDENTIALS = ("token", "tokenFile", "username", "client-certificate", "client-certificate-data")
RENEW_WITH_KUBECTL = "Run kubectl once, such as kubectl version, to renew it. The checks never spend a refresh token."


@dataclass(frozen=True)
class Credentials:
    tls: ssl.SSLContext
    authorization: str | None = field(repr=False)
    # When the client certificate ends, if there is one.
    ends: datetime | None = None


def load_credentials(login: Login) -> Credentials:
    """Runs the exec plugin, if there is one. Keys are on disk only for the moment that OpenSSL takes to read them."""
    from kubernetes.config import ConfigException, kube_config

    config = {
        "current-context": "chosen",
        "contexts": [{"name": "chosen", "context": {"cluster": "chosen", "user": "chosen"}}],
        "clusters": [{"name": "chosen", "cluster": login.cluster}],
        "users": [{"name": "chosen", "user": _for_loader(login)}],
    }
    verify = login.cluster["server"].startswith("https") and login.cluster.get("insecure-skip-tls-verify") is not True
    loaded = SimpleNamespace(api_key={}, ssl_ca_cert=None, cert_file=None, key_file=None)
    ends = None
    try:
        kube_config.KubeConfigLoader(config).load_and_set(loaded)
        tls = tls_context(loaded.ssl_ca_cert, verify)
        if loaded.cert_file:
            tls.load_cert_chain(loaded.cert_file, loaded.key_file, password="")
            with contextlib.suppress(BadCertificate, ImportError, IndexError):
                ends = parse_bundle(Path(loaded.cert_file).read_bytes())[0].not_after
    except OSError as error:
        raise Unreadable(
            f"{login.origin}: a certificate or key cannot be used ({excerpt(error.strerror or '')}).",
            "Check that they are PEM, readable and not encrypted, and that the key belongs to the certificate.",
        ) from None
    except (ConfigException, TypeError, ValueError) as error:
        raise Unreadable(f"{login.origin}: the login failed: {excerpt(str(error))}.", "Log in again.") from None
    finally:
        # The loader leaves this to atexit, which Ansible's workers never reach.
        kube_config._cleanup_temp_files()
    # The key's name differs between releases of the client.
    authorization = next((value.strip() for value in loaded.api_key.values()), None)
    if authorization and not (authorization.isascii() and authorization.isprintable()):
        raise Unreadable(f"{login.origin}: the token holds a line break or another stray character.", "Copy it again.")
    return Credentials(tls, authorization, ends)


def _for_loader(login: Login) -> Json:
    """The user, changed where the loader would not do as kubectl does."""
    user = dict(login.user)
    # The loader would renew a provider's token and drop the new refresh token, which logs kubectl out too.
    if provider := user.pop("auth-provider", None):
        user["token"] = user.get("token") or dig(provider, "config.id-token") or dig(provider, "config.access-token")
        if not user["token"]:
            raise Unreadable(f"{login.origin}: the auth-provider holds no token yet.", RENEW_WITH_KUBECTL)
    # Of a token and its file, the file counts if it can be read.
    if "token" in user and "tokenFile" in user:
        is_usable = os.path.isfile(user["tokenFile"]) and os.path.getsize(user["tokenFile"])
        del user["token" if is_usable else "tokenFile"]
    _require_files(login.cluster | user, login.origin)
    # A credential that the kubeconfig holds comes before its plugin's.
    if (plugin := user.pop("exec", None)) and user.keys().isdisjoint(_OWN_CREDENTIALS):
        return run_exec_plugin(plugin, login)
    return user


def _require_files(settings: Json, origin: str) -> None:
    """The loader would quote a missing file's name, in whose place people put the content."""
    for key in PATH_KEYS:
        if key in settings and f"{key}-data" not in settings and not os.path.isfile(name := str(settings[key])):
            shown = f" {name}" if key != "tokenFile" and looks_like_path(name) else ""
            raise Unreadable(f"{origin}: the {key}{shown} does not exist.", "Give a file's path, not its content.")


def tls_context(ca_file: str | None, verify: bool) -> ssl.SSLContext:
    """From Python 3.13, the default context refuses the CAs of older clusters, which kubectl accepts."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    if not verify:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    elif ca_file:
        context.load_verify_locations(ca_file)
    else:
        context.load_default_certs()
    return context
