"""Choose the server and the user: from options, K8S_AUTH_* variables, kubeconfigs or the pod's service account."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from ..._formats.documents import decode_text
from ..._formats.objects import Json, dig, entries
from ..._formats.paths import looks_like_path
from ..._formats.saved_output import load_saved_output
from ..._formats.values import as_bool, as_dict
from ..._model.errors import Unreadable
from ..._model.text import suggestion

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
# Each option's variables, as kubernetes.core names them.
ENVIRONMENT = {
    "kubeconfig": ("K8S_AUTH_KUBECONFIG",),
    "context": ("K8S_AUTH_CONTEXT",),
    "host": ("K8S_AUTH_HOST",),
    "api_key": ("K8S_AUTH_API_KEY",),
    "validate_certs": ("K8S_AUTH_VERIFY_SSL", "K8S_AUTH_VALIDATE_CERTS"),
    "ca_cert": ("K8S_AUTH_SSL_CA_CERT", "K8S_AUTH_CA_CERT"),
    "client_cert": ("K8S_AUTH_CERT_FILE", "K8S_AUTH_CLIENT_CERT"),
    "client_key": ("K8S_AUTH_KEY_FILE", "K8S_AUTH_CLIENT_KEY"),
    "proxy": ("K8S_AUTH_PROXY",),
    "no_proxy": ("K8S_AUTH_NO_PROXY",),
    "impersonate_user": ("K8S_AUTH_IMPERSONATE_USER",),
    "impersonate_groups": ("K8S_AUTH_IMPERSONATE_GROUPS",),
}
PROXY_HEADERS = ("proxy_basic_auth", "basic_auth", "user_agent")
PATH_KEYS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")


class NoKubeconfig(Unreadable):
    def __init__(self) -> None:
        super().__init__(
            "No kubeconfig was found: none is given, KUBECONFIG is not set and ~/.kube/config does not exist.",
            "Log in, or set upgrade_guard_kubeconfig or upgrade_guard_source (on a module: kubeconfig or source).",
        )


@dataclass
class Login:
    """The `cluster` and `user` of one kubeconfig context."""

    origin: str
    cluster: Json = field(default_factory=dict)
    user: Json = field(default_factory=dict, repr=False)
    # Reads the login anew, since the operator may renew it during a wait.
    reread: Callable[[], Login] | None = field(default=None, repr=False)


def with_environment(params: Mapping[str, Any], environ: Mapping[str, str]) -> Json:
    options = dict(params)
    for option, variables in ENVIRONMENT.items():
        if options.get(option) in (None, ""):
            options[option] = next((environ[name] for name in variables if environ.get(name)), None)
    from_environment = {name: environ.get(f"K8S_AUTH_PROXY_HEADERS_{name.upper()}") for name in PROXY_HEADERS}
    given = params.get("proxy_headers") or {}
    options["proxy_headers"] = {name: given.get(name) or from_environment[name] for name in PROXY_HEADERS}
    return options


def find_login(options: Mapping[str, Any], environ: Mapping[str, str]) -> Login:
    login = _configured_login(options, environ)
    if options["host"]:
        login.cluster["server"] = options["host"]
    if options["ca_cert"]:
        login.cluster.pop("certificate-authority-data", None)
        login.cluster |= {"certificate-authority": _absolute(options["ca_cert"]), "insecure-skip-tls-verify": False}
    if options["validate_certs"] is not None:
        login.cluster["insecure-skip-tls-verify"] = not as_bool(options["validate_certs"], "validate_certs")
    # A credential that is given replaces the kubeconfig's, or the server would pick between two users.
    credentials = {"token": options["api_key"].strip()} if options["api_key"] else {}
    if options["client_cert"]:
        credentials["client-certificate"] = _absolute(options["client_cert"])
        credentials["client-key"] = _absolute(options["client_key"] or options["client_cert"])
    login.user = credentials or login.user
    login.reread = lambda: find_login(options, environ)
    return with_bare_server(login)


def with_bare_server(login: Login) -> Login:
    """The server's address is shown everywhere, so it keeps no password and no query."""
    server = str(login.cluster["server"]).strip()
    try:
        address = urlsplit(server if "://" in server else f"https://{server}")
        # With a slash in a password, its start would be taken for the host.
        is_clear = address.hostname and address.port != 0 and "@" not in address.path + address.query + address.fragment
    except ValueError:
        is_clear = False
    if not is_clear:
        raise Unreadable(f"{login.origin}: the server's address is not a URL.", "Write it as https://HOST:PORT.")
    if address.username and not login.user:
        login.user = {"username": unquote(address.username), "password": unquote(address.password or "")}
    login.cluster["server"] = f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}"
    return login


def login_from(configs: list[Json], origin: str, context: str | None) -> Login:
    """As kubectl merges them: the first file to name a thing wins."""

    def named(section: str) -> dict[str, Json]:
        found = [entry for config in configs for entry in entries(config, f"{section}s")]
        return {str(entry.get("name")): dig(entry, section, {}) for entry in reversed(found)}

    if not configs:
        raise Unreadable(f"{origin} is empty.", "Log in again, or name another kubeconfig.")
    contexts = named("context")
    context = context or next(filter(None, (str(config.get("current-context") or "") for config in configs)), None)
    if not context:
        raise Unreadable(f"{origin} has no current context.", "Log in, or name one with the context option.")
    if context not in contexts:
        raise Unreadable(f"{origin} has no context '{context}'.", suggestion(context, contexts))
    cluster = named("cluster").get(str(contexts[context].get("cluster")), {})
    if not dig(cluster, "server", ""):
        raise Unreadable(f"The context '{context}' of {origin} names no server.", "Log in again.")
    user = named("user").get(str(contexts[context].get("user")), {})
    return Login(origin, _without_blanks(cluster), _without_blanks(user))


def parse_kubeconfig(data: bytes, name: str) -> list[Json]:
    """An empty file holds none."""
    documents, _complaints = load_saved_output(decode_text(data, name), name)
    configs = [document for document in documents if isinstance(document, dict)]
    if documents and not configs:
        raise Unreadable(f"{name} is not a kubeconfig.", "If it is base64, decode it. Or name another kubeconfig.")
    return configs


def _configured_login(options: Mapping[str, Any], environ: Mapping[str, str]) -> Login:
    given, context = options["kubeconfig"], options["context"]
    if isinstance(given, Mapping) or str(given).lstrip().startswith("{"):
        return login_from([as_dict(given, "kubeconfig")], "The inline kubeconfig", context)
    if options["host"] and (options["api_key"] or options["client_cert"]) and not (given or context):
        return Login("The connection options")
    default = Path(environ.get("HOME") or Path.home(), ".kube", "config")
    if listed := given or environ.get("KUBECONFIG") or (str(default) if default.exists() else None):
        paths = _files_in(str(listed))
        return login_from([c for path in paths for c in _read(path)], f"The kubeconfig {':'.join(paths)}", context)
    if options["host"]:
        return Login("The connection options")
    if environ.get("KUBERNETES_SERVICE_HOST") and (SERVICE_ACCOUNT / "token").exists() and not context:
        return _in_cluster(environ)
    raise NoKubeconfig


def _files_in(listed: str) -> list[str]:
    """As in kubectl, a list may name files that are not there."""
    names = [name for name in listed.split(os.pathsep) if name]
    if "\n" not in listed.strip() and (present := [path for path in map(_absolute, names) if os.path.exists(path)]):
        return present
    if all(map(looks_like_path, names)):
        return [_absolute(name) for name in names]
    raise Unreadable(
        "The kubeconfig that was given names no file. It is not shown, since it may be a login.",
        "Give a path, or a mapping: pass YAML text through from_yaml, and base64 through b64decode | from_yaml.",
    )


def _read(path: str) -> list[Json]:
    try:
        configs = parse_kubeconfig(Path(path).read_bytes(), path)
    except OSError as error:
        raise Unreadable(f"The kubeconfig {path} cannot be read: {error.strerror}.", "Correct the path.") from None
    folder = os.path.dirname(path)
    for section in ("cluster", "user"):
        for settings in (dig(entry, section, {}) for config in configs for entry in entries(config, f"{section}s")):
            settings |= {key: os.path.join(folder, settings[key]) for key in PATH_KEYS if dig(settings, key, "")}
            if "/" in dig(settings, "exec.command", ""):
                settings["exec"]["command"] = os.path.join(folder, settings["exec"]["command"])
    return configs


def _in_cluster(environ: Mapping[str, str]) -> Login:
    host = environ["KUBERNETES_SERVICE_HOST"]
    server = f"https://{f'[{host}]' if ':' in host else host}:{environ.get('KUBERNETES_SERVICE_PORT', '443')}"
    cluster = {"server": server, "certificate-authority": str(SERVICE_ACCOUNT / "ca.crt")}
    return Login("The pod's service account", cluster, {"tokenFile": str(SERVICE_ACCOUNT / "token")})


def _without_blanks(settings: Json) -> Json:
    return {key: value for key, value in settings.items() if value not in (None, "")}


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))
