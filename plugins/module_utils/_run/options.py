"""The options of every module. Action plugins and modules validate against the same ones."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._model.plan import ALL, AUTO, PHASES, POST, SCOPES, Moment
from .._model.statuses import DEFAULT_FAIL_ON

Spec = dict[str, dict[str, Any]]
REPORT_DIR = "upgrade-guard"
# The options that say which cluster is meant, each with its variable in the roles.
NAME_THE_CLUSTER = {"source": "source", "kubeconfig": "kubeconfig", "context": "context", "host": "api_host"}

_FAIL_ON: Spec = {"fail_on": {"type": "list", "elements": "str", "default": list(DEFAULT_FAIL_ON)}}
_PHASE: Spec = {"phase": {"type": "str", "choices": list(PHASES), "default": POST}}
_ANY_PHASE: Spec = {"phase": {"type": "str", "choices": [*PHASES, AUTO], "default": POST}}
_WAIT: Spec = {"wait_timeout": {"type": "float", "default": 0}}
_QUOTING: Spec = {"quote_logs": {"type": "bool", "default": True}}
_NAMES = {"type": "list", "elements": "str"}
# A number must arrive as one, to be seen for what it is.
_TARGET: Spec = {"target_version": {"type": "raw"}}
_SELECTION: Spec = {"only": _NAMES, "skip": _NAMES, "check_options": {"type": "dict"}, "custom_checks": {"type": "raw"}}
_PROGRAMS: Spec = {"target_programs": {"type": "path"}}
_SCOPE: Spec = {"scope": {"type": "str", "choices": list(SCOPES), "default": ALL}}
_MOMENTS: Spec = {"moments": {**_NAMES, "choices": [moment.name.lower() for moment in Moment]}}
_HOST: Spec = {**_FAIL_ON, **_PHASE, **_TARGET, "root": {"type": "str", "default": "/"}, "baseline": {"type": "path"}}
_CONNECTION: Spec = {
    "source": {"type": "path"},
    "kubeconfig": {"type": "raw"},
    "context": {"type": "str"},
    "host": {"type": "str"},
    "api_key": {"type": "str", "no_log": True},
    "validate_certs": {"type": "bool", "aliases": ["verify_ssl"]},
    "ca_cert": {"type": "path", "aliases": ["ssl_ca_cert"]},
    "client_cert": {"type": "path", "aliases": ["cert_file"]},
    "client_key": {"type": "path", "aliases": ["key_file"], "no_log": False},
    "proxy": {"type": "str"},
    "no_proxy": {"type": "str"},
    "proxy_headers": {
        "type": "dict",
        "options": {
            "proxy_basic_auth": {"type": "str", "no_log": True},
            "basic_auth": {"type": "str", "no_log": True},
            "user_agent": {"type": "str"},
        },
    },
    "impersonate_user": {"type": "str"},
    "impersonate_groups": _NAMES,
    "request_timeout": {"type": "float", "default": 30},
    "retry_timeout": {"type": "float", "default": 20},
}

# The options of the checks that have a module of their own.
OWN_OPTIONS: dict[str, Spec] = {
    "sysconfig_credentials": {
        "sysconfig": _NAMES,
        "master_env": {"type": "str"},
        "ignore_keys": {**_NAMES, "no_log": False},
    },
    "node_config": {"config_dir": {"type": "str"}},
    "daemonset_images": {
        "namespace": {"type": "str"},
        "name": {"type": "str"},
        "label_selectors": _NAMES,
        "expected_image": {"type": "str"},
        "expected_tag": {"type": "raw"},
        "image_mirrors": {"type": "dict"},
    },
}

SPECS: dict[str, Spec] = {
    "sysconfig_credentials": {**_HOST, **OWN_OPTIONS["sysconfig_credentials"]},
    "node_config": {**_HOST, **_WAIT, **OWN_OPTIONS["node_config"]},
    "host_checks": {
        **_QUOTING,
        **_HOST,
        **_WAIT,
        **_SELECTION,
        **_SCOPE,
        **_ANY_PHASE,
        **_MOMENTS,
        **_PROGRAMS,
        "plan": {"type": "dict"},
        "wait_started": {"type": "float"},
        "host_roles": _NAMES,
        "policy": {"type": "dict"},
    },
    "daemonset_images": {**_FAIL_ON, **_PHASE, **_WAIT, **_QUOTING, **_CONNECTION, **OWN_OPTIONS["daemonset_images"]},
    "cluster_checks": {
        **_QUOTING,
        **_FAIL_ON,
        **_WAIT,
        **_CONNECTION,
        **_TARGET,
        **_SELECTION,
        **_ANY_PHASE,
        **_SCOPE,
        **_MOMENTS,
        **_PROGRAMS,
        "node": {"type": "str"},
        "settle_seconds": {"type": "float", "default": 30},
        "host_results": {"type": "str"},
        "baseline": {"type": "raw"},
        "read_secrets": {"type": "bool", "default": False, "no_log": False},
        "read_kubelets": {"type": "bool", "default": False},
        "policy": {"type": "dict"},
        "borrow_kubeconfig": {"type": "bool", "default": False},
    },
    "report": {
        **_QUOTING,
        **_FAIL_ON,
        **_PROGRAMS,
        "results": {"type": "list", "elements": "raw", "default": []},
        "host_results": {"type": "str"},
        "phase": {"type": "str", "choices": list(PHASES)},
        "name": {"type": "str"},
        "report_dir": {"type": "path", "default": REPORT_DIR},
        "baseline": {"type": "path"},
        "baseline_mode": {"type": "str", "choices": ["update", "read", "ignore"], "default": "update"},
        "waivers": {"type": "raw"},
        "only_new": {"type": "bool", "default": False},
        "carry_baseline": {"type": "raw", "default": False},
        "gate": {"type": "dict"},
        "upgrader_log": {"type": "path"},
    },
    "restore_baseline": {**_PHASE, "carried": {"type": "raw"}, "baseline": {"type": "path", "required": True}},
    "fleet_member": {},
    "fleet_report": {"member_results": {"type": "str", "required": True}},
}


def as_selection(module: str, params: Mapping[str, Any]) -> dict[str, Any]:
    """A module for one check is the general module, narrowed to that check."""
    if module not in OWN_OPTIONS:
        return dict(params)
    own = {name: params.get(name) for name in OWN_OPTIONS[module]}
    return {**params, "only": [module], "check_options": {module: own}}
