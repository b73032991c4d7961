"""The check master_config."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ..._formats.documents import decode_text, load_documents
from ..api import MASTER, OPENSHIFT3, PRE, Area, Code, Events, Examined, Finding, Host, Json, Note, Run, bounded, dig
from ..api import entries, host_check, listed, probes
from ..common.openshift.openshift_ansible import V311, is_on, refusal_status, require_release
from .credentials.master_env import RESTART, edit_command
from .layout import is_310_or_later

PATH_OUTSIDE = Code("path_outside", "master-config.yaml names a path that the control-plane pods do not mount.")
NOT_ETCD3 = Code("not_etcd3", "master-config.yaml does not say that the storage backend is etcd3.")
CA_IS_A_BUNDLE = Code("ca_is_a_bundle", "ca.crt holds more than one certificate.")

_FOLDER = "/etc/origin/master/"
_CONFIG, _CA = f"{_FOLDER}master-config.yaml", f"{_FOLDER}ca.crt"
# From master_check_paths_in_config.py. 3.11 takes /dev/null as well.
_MOUNTED = (
    _FOLDER,
    "/etc/origin/cloudprovider",
    "/etc/origin/kubelet-plugins",
    "/usr/libexec/kubernetes/kubelet-plugins",
    "/var/lib/origin",
    "/var/log/origin",
)
_ARGUMENTS = "kubernetesMasterConfig.apiServerArguments"
_NOT_SEARCHED = (
    "auditConfig.policyConfiguration",
    "oauthConfig.identityProviders",
    f"{_ARGUMENTS}.etcd-servers-overrides",
)
_MAY_BE_SECRET = re.compile(r"(secret|password|token|value|key)s?$", re.IGNORECASE)
# Only the number of certificates leaves the host.
_COUNT_CAS = f'ug_open master_config {_CA} && ug_say count "$(grep -c "BEGIN CERTIFICATE" "$P")" ca'


@host_check(
    codes=[PATH_OUTSIDE, NOT_ETCD3, CA_IS_A_BUNDLE],
    area=Area.CONTROL_PLANE,
    phases=[PRE],
    platforms=[OPENSHIFT3],
    roles=[MASTER],
    probes=lambda run: [probes.read(_CONFIG), _COUNT_CAS],
)
def master_config(host: Host, run: Run) -> Events:
    """openshift-ansible 3.10 or 3.11 will accept the master's configuration."""
    release = require_release(run)
    documents = load_documents(decode_text(host.file(_CONFIG) or b"", _CONFIG), _CONFIG)
    config: Json = next((document for document in documents if isinstance(document, dict)), {})
    yield Examined(1)

    def refused(code: Code, path: str, reason: str, remedy: str, details: Json) -> Finding:
        message = f"{reason} openshift-ansible {release} stops over that."
        return Finding(
            code,
            status=refusal_status(run),
            subject=host.subject(path),
            message=message,
            fix=remedy,
            details=details,
            shared_fault=reason,
        )

    if strays := _strays(host, config, (*_MOUNTED, "/dev/null") if release == V311 else _MOUNTED):
        reason = f"{_CONFIG} names paths that the control-plane pods do not mount: {listed(strays, 5)}."
        remedy = f"# On each master, copy each file into {_FOLDER}, and send a log to /var/log/origin/. "
        remedy += f"Then change the paths, here and in the inventory.\n{_edit(host)}"
        yield refused(PATH_OUTSIDE, _CONFIG, reason, remedy, {"settings": strays, "count": len(strays)})
    if "kubernetesMasterConfig" not in config:
        yield Note(f"{_CONFIG} is missing or has no kubernetesMasterConfig, so the storage backend is not known.")
    elif dig(config, f"{_ARGUMENTS}.storage-backend", [])[:1] != ["etcd3"]:
        reason = f"{_ARGUMENTS}.storage-backend in {_CONFIG} is not the list [etcd3]."
        remedy = (
            "If the data is in etcd's v3 store, set it so on each master. If it is still in the v2 store, migrate it "
            "first: with this setting alone the cluster would start empty."
        )
        yield refused(NOT_ETCD3, _CONFIG, reason, remedy, {})
    if (count := int(host.said("count").get("ca") or 0)) > 1:
        remedy = (
            "Keep the whole chain in ca-bundle.crt, and in ca.crt only the certificate that belongs to ca.key. "
            "If one is a link to the other, make them two files first."
        )
        yield refused(CA_IS_A_BUNDLE, _CA, f"{_CA} holds {count} certificates, and must hold one.", remedy, {})
    host.require_access("master_config")
    if is_on(host, "openshift_upgrade_pre_storage_migration_enabled", default=True):
        yield Note(
            "openshift-ansible also stops if a stored object no longer validates. That shows only by writing each, "
            "so try it ahead of the window: oc adm migrate storage --include='*'"
        )


def _strays(host: Host, config: Json, mounted: tuple[str, ...]) -> list[str]:
    texts = list(_texts(config, ""))
    if not is_on(host, "openshift_master_manage_htpasswd", default=True):
        # Otherwise the upgrade moves this file itself.
        providers = entries(config, "oauthConfig.identityProviders")
        texts += [("oauthConfig.identityProviders.provider.file", dig(one, "provider.file", "")) for one in providers]
    return [
        bounded(setting if _MAY_BE_SECRET.search(setting) else f"{text} ({setting})", 200)
        for setting, text in texts
        if text.startswith(("/", "../")) and not text.startswith(mounted)
    ]


def _texts(value: Any, setting: str) -> Iterator[tuple[str, str]]:
    """Every text below a value, with the setting that holds it."""
    if setting in _NOT_SEARCHED:
        return
    if isinstance(value, str):
        yield setting, value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item, setting)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _texts(item, f"{setting}.{key}".lstrip("."))


def _edit(host: Host) -> str:
    units = "systemctl restart '*-master-api.service' '*-master-controllers.service'"
    return edit_command(_CONFIG, RESTART if is_310_or_later(host.version) else units)
