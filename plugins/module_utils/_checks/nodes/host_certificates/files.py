"""Which certificates a host has, who should have signed each, and how each is renewed."""

from __future__ import annotations

import fnmatch
from dataclasses import dataclass

from ...._evidence.installers.openshift import MASTER_DIR, NODE_DIR
from ...api import KUBERNETES, Fix, Host, Installer, Part, Place, by_hand, shell
from .openshift3 import REDEPLOY, REDEPLOY_ALL, REDEPLOY_CA, REDEPLOY_ETCD, REDEPLOY_ETCD_CA, REDEPLOY_NAMED

_PKI = Installer.pki
_MEMBER, _KUBESPRAY = "/etc/kubernetes/static-pod-resources/etcd-member", "/etc/ssl/etcd/ssl"
KUBELET_CLIENT = f"{Installer.kubelet_folder}/pki/kubelet-client-current.pem"
_NODE_CLIENT = f"{NODE_DIR}/certificates/kubelet-client-current.pem"
_MASTER_CAS = (f"{MASTER_DIR}/ca-bundle.crt", f"{MASTER_DIR}/ca.crt")
_NODE_CAS = (f"{NODE_DIR}/client-ca.crt", f"{NODE_DIR}/ca.crt", *_MASTER_CAS)

_NEW_CA = by_hand(
    "Replace the CA on every host, as the Kubernetes page 'Manual Rotation of CA Certificates' describes."
)
_REISSUE = by_hand("Issue the certificate again with the tool that made it, or delete the file if nothing uses it.")
_NEW_IGNITION = by_hand("Boot the host from new Ignition files.")


@dataclass(frozen=True)
class Use:
    """What files of one kind are for."""

    # Separated by spaces, and relative to `folder`. {host} is the inventory name.
    folder: str
    patterns: str
    # None where the kubelet or the host's installer renews it.
    fix: Fix | None = _REISSUE
    signers: tuple[str, ...] = ()
    # Whether the cluster stops without it. Others may be leftovers, and only warn.
    vital: bool = True
    rotates: bool = False
    # Once this file exists, nothing uses ours.
    replaced_by: str = ""

    def renewal(self, host: Host) -> Fix:
        if not self.rotates:
            return self.fix or host.installer.renew_certificates()
        cli = "kubectl" if host.platform == KUBERNETES else "oc"
        purpose = "The kubelet renews it once its request is approved. Look for one that is pending."
        log = "journalctl -u kubelet -u atomic-openshift-node -u origin-node | grep -i certificate | tail"
        return shell(f"{cli} get csr", purpose=purpose) + shell(log, on=Place.HOST)


# The first match counts.
_USES = (
    Use(MASTER_DIR, "ca.crt ca-bundle.crt client-ca-bundle.crt", REDEPLOY_CA),
    Use(MASTER_DIR, "service-signer.crt", REDEPLOY_ALL),
    Use(MASTER_DIR, "named_certificates/*", REDEPLOY_NAMED, vital=False),
    Use(MASTER_DIR, "master.etcd-ca.crt", REDEPLOY_ETCD_CA),
    Use(MASTER_DIR, "master.etcd-client.crt", REDEPLOY_ETCD, (f"{MASTER_DIR}/master.etcd-ca.crt", *_MASTER_CAS)),
    Use(MASTER_DIR, "master.server.crt master.*-client.crt admin.* openshift-master.*", REDEPLOY, _MASTER_CAS),
    Use(MASTER_DIR, "front*proxy-ca.crt aggregator-front-proxy.crt", REDEPLOY),
    Use(NODE_DIR, "certificates/*", None, _NODE_CAS, rotates=True),
    Use(NODE_DIR, "ca.crt", REDEPLOY_CA, _NODE_CAS, replaced_by=_NODE_CLIENT),
    Use(NODE_DIR, "server.crt system:node:*", REDEPLOY, _NODE_CAS, replaced_by=_NODE_CLIENT),
    Use(NODE_DIR, "client-ca.crt", REDEPLOY_CA, _NODE_CAS),
    Use(NODE_DIR, "node.kubeconfig", REDEPLOY_ALL, _NODE_CAS),
    Use(NODE_DIR, "bootstrap.kubeconfig", REDEPLOY_ALL, _NODE_CAS, vital=False),
    Use("/etc/etcd", "ca.crt", REDEPLOY_ETCD_CA),
    Use("/etc/etcd", "server.crt peer.crt", REDEPLOY_ETCD, ("/etc/etcd/ca.crt",)),
    Use(_PKI, "ca.crt front-proxy-ca.crt etcd/ca.crt", _NEW_CA),
    Use(_PKI, "apiserver.crt apiserver-kubelet-client.crt", None, (f"{_PKI}/ca.crt",)),
    Use(_PKI, "front-proxy-client.crt", None, (f"{_PKI}/front-proxy-ca.crt",)),
    Use(_PKI, "apiserver-etcd-client.crt etcd/server.crt etcd/peer.crt", None, (f"{_PKI}/etcd/ca.crt",)),
    Use(_PKI, "etcd/healthcheck-client.crt", None, (f"{_PKI}/etcd/ca.crt",)),
    Use("/etc/kubernetes", "admin.conf controller-manager.conf scheduler.conf", None, (f"{_PKI}/ca.crt",)),
    Use("/etc/kubernetes", "super-admin.conf", None, (f"{_PKI}/ca.crt",), vital=False),
    Use("/etc/kubernetes", "kubelet.conf", _REISSUE, (f"{_PKI}/ca.crt",)),
    Use("/etc/kubernetes", "kubeconfig", _NEW_IGNITION, replaced_by=KUBELET_CLIENT),
    Use(Installer.kubelet_folder, "pki/kubelet-client-current.pem", None, (f"{_PKI}/ca.crt",), rotates=True),
    # It stays behind when serverTLSBootstrap is turned off.
    Use(Installer.kubelet_folder, "pki/kubelet-server-current.pem", None, vital=False, rotates=True),
    Use(_MEMBER, "system:etcd-server:* system:etcd-peer:*", signers=(f"{_MEMBER}/ca.crt",)),
    Use(_KUBESPRAY, "ca.pem member-{host}.pem node-{host}.pem", signers=(f"{_KUBESPRAY}/ca.pem",)),
)
_OTHER = Use("", "", vital=False)

# The programs that fail without a file, whatever they then log. Their words seldom name the certificate.
_NEEDED_BY = {
    Part.API_SERVER: "apiserver.crt apiserver-etcd-client.crt etcd/ca.crt etcd/server.crt master.server.crt "
    "master.etcd-client.crt master.etcd-ca.crt",
    Part.CONTROLLER_MANAGER: "controller-manager.conf apiserver.crt",
    Part.SCHEDULER: "scheduler.conf apiserver.crt",
    Part.ETCD: "etcd/ca.crt etcd/server.crt etcd/peer.crt",
}


def parts_that_need(path: str) -> list[Part]:
    return [part for part, names in _NEEDED_BY.items() if any(path.endswith(f"/{name}") for name in names.split())]


def use_of(path: str, host: str) -> Use:
    for use in (use for use in _USES if path.startswith(use.folder)):
        for pattern in use.patterns.split():
            if fnmatch.fnmatchcase(path, f"{use.folder}/{pattern.replace('{host}', host)}"):
                return use
    return _OTHER
