"""The command that checks again, for a ticket.

It always runs one of the collection's playbooks, since the operator's own may also run the upgrade.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ansible.parsing.dataloader import DataLoader
from ansible.parsing.splitter import parse_kv

from ...module_utils._model.fixes import Place, shell
from ...module_utils._model.results import Json
from ...module_utils._model.text import command, listed
from ...module_utils._sources.live.kubeconfig import with_environment
from .._report.shape import Report
from .variables import PREFIX

_PLAYBOOKS = ("pre_upgrade", "post_upgrade", "diagnose", "bootstrap")
# Some of these may be given as content or as a URL, with a secret in it. Only a path that exists is repeated.
_PATHS = ("kubeconfig", "ca_cert", "source", "report_dir", "baseline", "target_programs", "upgrader_log")
_OF_THE_RUN = (
    *("target_version", "scope", "context", "api_host", "validate_certs"),
    *("read_secrets", "read_kubelets", "quote_logs"),
)
# The modules' options that choose the cluster, and the variable of each.
_LOGIN = {name: name for name in ("kubeconfig", "context", "api_key", "ca_cert")} | {"host": "api_host"}
# A host may have its own, so these are repeated only from the command line.
_OF_A_HOST = ("only", "skip", "fail_on", "only_new", "wait_timeout")
_SWITCHES = {"become": "--become", "become_ask_pass": "-K", "ask_pass": "-k", "ask_vault_pass": "-J"}
_OPTIONS = {"remote_user": "--user", "private_key_file": "--private-key", "subset": "--limit"}
_LISTS = {"inventory": "-i", "vault_password_files": "--vault-password-file", "vault_ids": "--vault-id"}


def with_check_again(report: Report, settings: Json, arguments: Mapping[str, Any]) -> Report:
    """`settings` are the run's variables without their prefix, and `arguments` Ansible's command line."""
    if "source" not in settings:
        settings = {**settings, **_login(settings)}
    extra_vars = arguments.get("extra_vars") or ()
    typed = [name for text in extra_vars if not text.startswith("@") for name in _names_in(text)]
    repeated = {PREFIX + name: value for name, value in settings.items() if _is_repeated(name, value, typed)}
    words = ["ansible-playbook", f"upgrade_guard.cluster.{_playbook(report)}", *_options(arguments)]
    words += [word for text in extra_vars if text.startswith("@") for word in ("-e", text)]
    words += [word for name, value in repeated.items() for word in ("-e", _assignment(name, value))]
    if "kubeconfig" not in settings and "source" not in settings and os.environ.get("KUBECONFIG"):
        paths = os.environ["KUBECONFIG"]
        words = ["env", f"KUBECONFIG={paths}", *words] if all(map(os.path.exists, paths.split(":"))) else words
    ours = [PREFIX + name for name in (*_PATHS, *_OF_THE_RUN, "api_key") if name in settings]
    lacking = [name for name in (*typed, *ours) if name not in repeated]
    purpose = f"Give it {listed(lacking, 30)} as before: no value that may be secret is shown." if lacking else ""
    if any(map(_is_of_bridge, arguments.get("inventory") or ())):
        purpose = f"Add -i and the upgrader's inventory, to check the hosts too. {purpose}"
    fix = shell(f"{command('cd', os.getcwd())} && {command(*words)}", on=Place.CONTROLLER, purpose=purpose)
    return {**report, "check_again": fix.record()}


def _login(settings: Json) -> Json:
    """With what K8S_AUTH_* variables say. Without them, another terminal would check its own default cluster."""
    options = with_environment({option: settings.get(name) for option, name in _LOGIN.items()}, os.environ)
    return {name: options[option] for option, name in _LOGIN.items() if options[option]}


def _playbook(report: Report) -> str:
    if report["name"] in _PLAYBOOKS:
        return report["name"]
    # At a node's gate the cluster is neither before its upgrade nor after it.
    return "diagnose" if "nodes" in report or report["state"] else f"{report['phase']}_upgrade"


def _options(arguments: Mapping[str, Any]) -> Iterator[str]:
    for key, option in _LISTS.items():
        given = arguments.get(key) or ()
        # The default inventory is there too, whether or not it exists.
        for value in [given] if isinstance(given, str) else given:
            if key != "inventory" or "," in value or (os.path.exists(value) and not _is_of_bridge(value)):
                yield from (option, value)
    for key, option in _OPTIONS.items():
        if arguments.get(key):
            yield from (option, arguments[key])
    yield from (switch for key, switch in _SWITCHES.items() if arguments.get(key))


def _is_of_bridge(inventory: str) -> bool:
    """Under an old Ansible, a hook runs the checks with a script that waits for the inventory on standard input."""
    return os.path.basename(inventory) == "inventory-from-stdin"


def _names_in(extra_vars: str) -> list[str]:
    """A slip such as {token:abc} makes a value part of a key, which is then no variable's name."""
    given = DataLoader().load(extra_vars) if extra_vars.startswith("{") else parse_kv(extra_vars)
    return [str(name) for name in given if str(name).isidentifier() and name != "_raw_params"]


def _is_repeated(name: str, value: object, typed: list[str]) -> bool:
    if name in _PATHS:
        return isinstance(value, str) and (name == "report_dir" or os.path.exists(os.path.expanduser(value)))
    if name in _OF_THE_RUN:
        return name != "api_host" or not re.search("[@?#]", str(value))
    return name in _OF_A_HOST and PREFIX + name in typed


def _assignment(name: str, value: object) -> str:
    """Ansible splits name=value at blanks, and reads every value as text."""
    is_plain = isinstance(value, str) and re.fullmatch(r"[\w./:~@+,-]+", value)
    return f"{name}={value}" if is_plain else json.dumps({name: value}, default=str)
