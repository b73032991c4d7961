"""openshift-ansible and certificates: the playbook that renews each, and those over which 3.11 refuses to upgrade."""

from __future__ import annotations

from dataclasses import dataclass

from ...._evidence.installers.openshift import playbooks
from ...api import Fix, Host, Run, Status, by_hand, risk
from ...common.hosts.basics import is_openshift3
from ...common.openshift.openshift_ansible import V311, is_its_inventory, is_on, refusal_status, release_for

_RENEW, _RENEW_ETCD = "redeploy-certificates.yml", "openshift-etcd/redeploy-certificates.yml"
# Only with this variable does the playbook touch the service signer, and the kubeconfigs of bootstrapped nodes.
_RENEW_ALL = f"{_RENEW} -e openshift_redeploy_openshift_ca=true"
REDEPLOY = playbooks(_RENEW, purpose="This restarts the masters and the nodes' service.")
REDEPLOY_ALL = risk("3.11 drains the nodes for this.") + playbooks(
    _RENEW_ALL, purpose="This keeps the CA, and replaces the service signer and every node's credentials."
)
REDEPLOY_CA = (
    by_hand("If /etc/origin/master/ca.crt is sound on the first master, restore this host's copy from it instead.")
    + playbooks("openshift-master/redeploy-openshift-ca.yml", _RENEW_ALL, purpose="Otherwise make a new CA.")
    + risk("Clients stop working until they trust a new CA.")
)
REDEPLOY_ETCD = playbooks(_RENEW_ETCD)
REDEPLOY_ETCD_CA = by_hand(
    "If /etc/etcd/ca/ca.crt is sound on the first etcd host, restore this host's copy from it instead."
) + playbooks("openshift-etcd/redeploy-ca.yml", _RENEW_ETCD, purpose="Otherwise make a new CA for etcd.")
REDEPLOY_NAMED = by_hand(
    "Get a new certificate from its issuer, and name it in openshift_master_named_certificates."
) + playbooks(f"{_RENEW} -e openshift_master_overwrite_named_certificates=true")
# What is needed instead where the CA ends too: the others keep it.
WITH_NEW_CA = {REDEPLOY: REDEPLOY_CA, REDEPLOY_ALL: REDEPLOY_CA, REDEPLOY_ETCD: REDEPLOY_ETCD_CA}

_DAYS, _FAIL_ON_WARN = "openshift_certificate_expiry_warning_days", "openshift_certificate_expiry_fail_on_warn"


@dataclass(frozen=True)
class ExpiryLimit:
    """openshift-ansible 3.11 stops if a certificate that it reads ends within so many days."""

    days: float
    status: Status
    # The lines of master-config.yaml that name a certificate.
    served: str

    def holds_for(self, path: str, vital: bool) -> bool:
        if "/named_certificates/" in path:
            return path.rpartition("/master/")[2] in self.served
        return vital and path.startswith(("/etc/origin/", "/etc/etcd/")) and "kubelet-server" not in path

    @property
    def consequence(self) -> str:
        return f"openshift-ansible 3.11 refuses to upgrade within {self.days:g} days of that."

    def fix(self, renewal: Fix | None, days_left: int) -> Fix:
        """`renewal` is None for a certificate that the kubelet renews in time."""
        lower = f"set {_DAYS}={max(0, days_left - 7)} in the inventory."
        if renewal is None:
            return by_hand(f"The kubelet will renew it in time, so {lower}")
        return by_hand(f"To upgrade first and renew afterwards, {lower} Otherwise renew now.") + renewal


def expiry_limit(host: Host, run: Run) -> ExpiryLimit | None:
    if release_for(run) != V311 or not is_openshift3(host):
        return None
    # Where a hook runs, the upgrader is past this test, perhaps by a variable on its own command line.
    if not is_on(host, _FAIL_ON_WARN, True) or host.inventory.variable("upgrade_guard_hook_name"):
        return None
    given = str(host.inventory.variable(_DAYS))
    status = refusal_status(run, certain=is_its_inventory(host))
    return ExpiryLimit(int(given) if given.isdecimal() else 183, status, "".join(host.sent("served files").values()))
