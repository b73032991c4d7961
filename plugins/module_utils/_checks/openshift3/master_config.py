"""The check master_config."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ..._evidence.installers.openshift import (
    MASTER_CONFIG,
    MASTER_DIR,
    RESTART_MASTER,
    RESTART_OLD_MASTER,
    edit_by_hand,
)
from ..._formats.documents import decode_text, load_documents
from ..api import FAIL, MASTER, OPENSHIFT3, PRE, WARN, Area, Code, Events, Examined, Finding, Fix, Host, Json, Note
from ..api import Place, Run, back_up, bounded, by_hand, dig, entries, host_check, listed, probes, risk, shell
from ..common.openshift.openshift_ansible import (
    V311,
    deployment_type,
    is_310_or_later,
    is_on,
    refusal_status,
    require_release,
)
from ..common.target.versions import assumption

PATH_OUTSIDE = Code(
    "path_outside",
    "master-config.yaml names a path that the control-plane pods do not mount, and openshift-ansible stops over that.",
    severity=[FAIL],
    fix="Copy each file into /etc/origin/master, or send a log to /var/log/origin, and change the path in "
    "master-config.yaml and in the inventory.",
)
NOT_ETCD3 = Code(
    "not_etcd3",
    "master-config.yaml does not say that the storage backend is etcd3, which is the only one that the target "
    "supports.",
    severity=[FAIL],
    fix="If the data is in etcd's v3 store, set storage-backend to etcd3 on each master. Otherwise migrate the data "
    "first.",
)
CA_IS_A_BUNDLE = Code(
    "ca_is_a_bundle",
    "ca.crt holds more than one certificate, and openshift-ansible needs it to hold only the signer's.",
    severity=[FAIL],
    fix="Keep the whole chain in ca-bundle.crt, and in ca.crt only the certificate that belongs to ca.key.",
)
WILL_BE_REPLACED = Code(
    "will_be_replaced",
    "The inventory and master-config.yaml disagree on a setting, and the upgrade goes by the inventory.",
    severity=[WARN],
    fix="Unless you mean to change the setting now, give the variable the value that master-config.yaml has.",
)

_PUBLIC_REGISTRIES = ("", "registry.access.redhat.com", "registry.redhat.io", "docker.io", "quay.io")
_CA = f"{MASTER_DIR}/ca.crt"
# From master_check_paths_in_config.py. 3.11 takes /dev/null as well.
_MOUNTED = (
    f"{MASTER_DIR}/",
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
    codes=[PATH_OUTSIDE, NOT_ETCD3, CA_IS_A_BUNDLE, WILL_BE_REPLACED],
    area=Area.CONTROL_PLANE,
    phases=[PRE],
    platforms=[OPENSHIFT3],
    roles=[MASTER],
    probes=lambda run: [probes.read(MASTER_CONFIG), _COUNT_CAS],
)
def master_config(host: Host, run: Run) -> Events:
    """openshift-ansible 3.10 or 3.11 will accept the master's configuration."""
    release = require_release(run)
    documents = load_documents(decode_text(host.file(MASTER_CONFIG) or b"", MASTER_CONFIG), MASTER_CONFIG)
    config: Json = next((document for document in documents if isinstance(document, dict)), {})
    yield Examined(1)

    def refused(code: Code, path: str, reason: str, fix: Fix, details: Json) -> Finding:
        message = f"{reason} openshift-ansible {release} stops over that.{assumption(run)}"
        return Finding(
            code,
            status=refusal_status(run),
            subject=host.subject(path),
            message=message,
            fix=fix,
            details=details,
            shared_fault=reason,
        )

    if strays := _strays(host, config, (*_MOUNTED, "/dev/null") if release == V311 else _MOUNTED):
        reason = f"{MASTER_CONFIG} names paths that the control-plane pods do not mount: {listed(strays, 5)}."
        restart = RESTART_MASTER if is_310_or_later(host.version) else RESTART_OLD_MASTER
        fix = by_hand(f"On each master, copy each file into {MASTER_DIR}/, and send a log to /var/log/origin/.")
        fix += edit_by_hand(MASTER_CONFIG, "change those paths. Change them in the inventory too.", restart)
        yield refused(PATH_OUTSIDE, MASTER_CONFIG, reason, fix, {"settings": strays, "count": len(strays)})
    if "kubernetesMasterConfig" not in config:
        yield Note(f"{MASTER_CONFIG} is missing or has no kubernetesMasterConfig, so the storage backend is not known.")
    elif dig(config, f"{_ARGUMENTS}.storage-backend", [])[:1] != ["etcd3"]:
        reason = f"{_ARGUMENTS}.storage-backend in {MASTER_CONFIG} is not the list [etcd3]."
        fix = risk("If the data is still in etcd's v2 store, the cluster would start empty with this setting alone.")
        fix += by_hand(
            f"If it is in the v3 store, set {_ARGUMENTS}.storage-backend to [etcd3] in {MASTER_CONFIG} on each master. "
            "Otherwise first run playbooks/byo/openshift-etcd/migrate.yml of openshift-ansible 3.7."
        )
        yield refused(NOT_ETCD3, MASTER_CONFIG, reason, fix, {})
    if (count := int(host.said("count").get("ca") or 0)) > 1:
        fix = shell(back_up(_CA), on=Place.HOST, purpose="Keep a copy of the file.") + by_hand(
            "Keep the whole chain in ca-bundle.crt, and in ca.crt only the certificate that belongs to ca.key. "
            "If one is a link to the other, make them two files first."
        )
        yield refused(CA_IS_A_BUNDLE, _CA, f"{_CA} holds {count} certificates, and must hold one.", fix, {})
    if deployment_type(host.inventory):
        yield from _replaced(host, config)
    host.require_access("master_config")
    if is_on(host, "openshift_upgrade_pre_storage_migration_enabled", default=True):
        yield Note(
            "openshift-ansible also stops if a stored object no longer validates. That shows only by writing each, "
            "so try it ahead of the window: oc adm migrate storage --include='*'"
        )


def _replaced(host: Host, config: Json) -> Iterator[Finding]:
    def finding(variable: str, setting: str, message: str) -> Finding:
        fix = by_hand(f"Unless you mean to change it now, set {variable} to the value of {setting} in {MASTER_CONFIG}.")
        subject = host.subject(variable)
        return Finding(WILL_BE_REPLACED, status=WARN, subject=subject, message=message, fix=fix, shared_fault=variable)

    mirror, url = _registry(dig(config, "imageConfig.format", "")), host.inventory.variable("oreg_url")
    is_unset = not {"oreg_url", "oreg_url_master"} & set(host.inventory.names())
    if mirror not in _PUBLIC_REGISTRIES and (is_unset or (url and _registry(str(url)) != mirror)):
        state = "is not set" if is_unset else "names another registry"
        message = (
            f"The cluster takes its images from {mirror}, but oreg_url {state}. The upgrade will not use that mirror."
        )
        yield finding("oreg_url", "imageConfig.format", message)
    variable, setting = "osm_default_node_selector", "projectConfig.defaultNodeSelector"
    coming, now = host.inventory.variable(variable), dig(config, setting, "")
    if coming is not None and str(coming) != now:
        message = (
            f"{setting} is '{bounded(now, 100)}', and the upgrade will put '{bounded(coming, 100)}' from {variable} "
            "in its place. New pods will then go to other nodes."
        )
        yield finding(variable, setting, message)


def _registry(image: str) -> str:
    first = image.partition("/")[0].rpartition("@")[2]
    return bounded(first, 100) if re.search("[.:]", first) and "/" in image else ""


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
