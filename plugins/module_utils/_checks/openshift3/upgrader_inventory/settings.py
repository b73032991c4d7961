"""The inventory's other settings, as sanity_checks.py and the role openshift_sanitize_inventory judge them."""

from __future__ import annotations

from ...._evidence.installers.openshift import MASTER_DIR
from ...api import MASTER, dig, listed
from ...common.openshift.openshift_ansible import V310, V311
from .view import BAD_VALUE, MISSING_VARIABLE, Refusal, Refusals, Variables

_NETWORK_PLUGINS = ("openshift_sdn", "flannel", "nuage", "contiv", "calico", "kuryr", "nsx")
_CLOUD_SETTINGS = {
    "aws": "clusterid",
    "vsphere": "username password host datacenter datastore",
    "azure": "client_id client_secret tenant_id subscription_id resource_group location",
}
_STRUCTURED = (
    "builddefaults_json buildoverrides_json master_admission_plugin_config master_audit_config "
    "crio_docker_gc_node_selector master_image_policy_config master_oauth_templates additional_repos "
    "master_identity_providers master_htpasswd_users additional_projects hosted_routers node_open_ports "
    "master_open_ports"
)


def network_plugins(inventory: Variables) -> Refusals:
    names = [f"openshift_use_{plugin}" for plugin in _NETWORK_PLUGINS]
    if len(used := [name for name in names if inventory.is_on(name, default=name == names[0])]) > 1:
        reason = f"More than one network plugin is on: {listed(used, 7)}. {names[0]} is on unless it is set to false."
        yield Refusal(BAD_VALUE, used[-1], reason, "Set those that the cluster does not run to false.")
    name = "aci_deployment_yaml_file"
    if inventory.release == V311 and inventory.is_on("openshift_use_aci") and inventory.lacking(name):
        advice = "Set it to the path of the file from acc-provision on the first master."
        yield Refusal(MISSING_VARIABLE, name, f"openshift_use_aci is true, and the inventory lacks {name}.", advice)


def long_names(inventory: Variables) -> Refusals:
    for name in ("openshift_public_hostname", "openshift_kubelet_name_override"):
        if len(str(inventory.get(name))) > 63:
            yield Refusal(BAD_VALUE, name, f"{name} is longer than 63 characters.", "Use a shorter name.")


def session_secrets(inventory: Variables) -> Refusals:
    names = [f"openshift_master_session_{use}_secrets" for use in ("auth", "encryption")]
    auth, encryption = values = [inventory.get(name) for name in names]
    if not any(values) or any(value is None and name in inventory for name, value in zip(names, values, strict=True)):
        return
    paired = isinstance(auth, list) and isinstance(encryption, list) and len(auth) == len(encryption)
    if not paired or any(len(str(s)) < 32 for s in auth) or any(len(str(s)) not in (16, 24, 32) for s in encryption):
        advice = (
            "Make them lists of equal length. Each of the first needs 32 characters or more, and each of the second "
            "16, 24 or 32."
        )
        yield Refusal(BAD_VALUE, names[0], f"{listed(names)} are not pairs of secrets of the right length.", advice)


def htpasswd_file(inventory: Variables) -> Refusals:
    name, managed = "openshift_master_identity_providers", "openshift_master_manage_htpasswd"
    # Unset, it is true for 3.10's test. 3.11's reads only the inventory, and not the role's default.
    if inventory.is_on(managed, default=inventory.release == V310):
        return
    providers = inventory.get(name)
    for provider in providers if isinstance(providers, list) else ():
        is_htpasswd = dig(provider, "kind") == "HTPasswdPasswordIdentityProvider"
        if is_htpasswd and (keys := sorted({"file", "fileName", "file_name", "filename"} & set(provider))):
            advice = (
                f"Remove {keys[0]} from that provider. On each master the file must be {MASTER_DIR}/htpasswd, "
                "and master-config.yaml must name it so."
            )
            yield Refusal(BAD_VALUE, name, f"The htpasswd provider in {name} has the key {keys[0]}.", advice)
            return


def structured_values(inventory: Variables) -> Refusals:
    names = [*(f"openshift_{name}" for name in _STRUCTURED.split()), "container_runtime_extra_storage"]
    for name in names if inventory.release == V311 else ():
        if isinstance(inventory.get(name), str):
            advice = "Correct its quotes, commas and brackets, or write it as YAML in group_vars."
            yield Refusal(BAD_VALUE, name, f"{name} is text that is not valid JSON.", advice)


def cloud_provider(inventory: Variables) -> Refusals:
    kind = str(inventory.get("openshift_cloudprovider_kind"))
    stem = "openshift" if kind == "aws" else f"openshift_cloudprovider_{kind}"
    if lacking := inventory.lacking(*(f"{stem}_{name}" for name in _CLOUD_SETTINGS.get(kind, "").split())):
        reason = f"openshift_cloudprovider_kind is {kind}, and the inventory lacks {listed(lacking, 6)}."
        advice = "Set it to the value of the instances' tag kubernetes.io/cluster/NAME."
        advice = advice if kind == "aws" else "Take the values from /etc/origin/cloudprovider on a master."
        yield Refusal(MISSING_VARIABLE, lacking[0], reason, advice)


def brokers(inventory: Variables) -> Refusals:
    for broker in ("ansible_service_broker", "template_service_broker"):
        if inventory.is_on(f"{broker}_remove") and inventory.is_on(f"{broker}_install", default=True):
            reason = f"{broker}_remove is true, and {broker}_install is not false."
            yield Refusal(BAD_VALUE, f"{broker}_remove", reason, "Set one of them to false.")


def masters(inventory: Variables) -> Refusals:
    port, api_port = inventory.get("openshift_master_console_port"), inventory.get("openshift_master_api_port") or 8443
    if port is not None and str(port) != str(api_port):
        reason = "openshift_master_console_port is not openshift_master_api_port, which is 8443 unless it is set."
        yield Refusal(BAD_VALUE, "openshift_master_console_port", reason, "Remove openshift_master_console_port.")
    if MASTER not in inventory.host.roles:
        return
    if not inventory.is_on("openshift_schedulable", default=True):
        reason = "openshift_schedulable is false for a master, where the web console's pods must run."
        yield Refusal(BAD_VALUE, "openshift_schedulable", reason, "Remove it from every master.")
    if inventory.get("openshift_rolling_restart_mode") not in (None, "services", "system"):
        reason = "openshift_rolling_restart_mode is neither services nor system."
        yield Refusal(BAD_VALUE, "openshift_rolling_restart_mode", reason, "Set it to one of those, or remove it.")
    name = "openshift_master_cluster_hostname"
    if inventory.release == V311 and inventory.lacking(name) and len(inventory.host.inventory.members(MASTER)) > 1:
        advice = "Set it to the name of the masters' load balancer, as in masterURL in master-config.yaml."
        yield Refusal(MISSING_VARIABLE, name, f"There are several masters, and the inventory lacks {name}.", advice)


def certificates(inventory: Variables) -> Refusals:
    name = "openshift_master_ca_certificate"
    if isinstance(authority := inventory.get(name), dict) and not {"certfile", "keyfile"} <= set(authority):
        yield Refusal(BAD_VALUE, name, f"{name} lacks certfile or keyfile.", "Give it both.")
    name, omit = "openshift_master_named_certificates", "openshift_named_certificate_omit_cafile"
    named = inventory.get(name) if inventory.release == V311 and not inventory.is_on(omit) else None
    if named and isinstance(named, list) and not any(dig(entry, "cafile") for entry in named):
        advice = f"Add cafile, or set {omit}=true if the hosts already trust the issuer."
        yield Refusal(BAD_VALUE, name, f"No entry of {name} has a cafile.", advice)


RULES = (
    network_plugins,
    long_names,
    session_secrets,
    htpasswd_file,
    structured_values,
    cloud_provider,
    brokers,
    masters,
    certificates,
)
