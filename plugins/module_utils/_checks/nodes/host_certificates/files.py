"""Which certificates a host has, who should have signed each, and how each is renewed."""

from __future__ import annotations

import fnmatch
import functools
from dataclasses import dataclass

from ...._evidence.installers.openshift import MASTER_DIR, NODE_DIR
from ...._evidence.installers.rancher import Bundle
from ...api import KUBERNETES, Fix, Host, Installer, Part, Place, back_up, by_hand, edit_file, shell
from .openshift3 import REDEPLOY, REDEPLOY_ALL, REDEPLOY_CA, REDEPLOY_ETCD, REDEPLOY_ETCD_CA, REDEPLOY_NAMED

_PKI = Installer.pki
_MEMBER, _KUBESPRAY = "/etc/kubernetes/static-pod-resources/etcd-member", "/etc/ssl/etcd/ssl"
_KOPS = "/srv/kubernetes"
KUBELET_CLIENT = f"{Installer.kubelet_folder}/pki/kubelet-client-current.pem"
_NODE_CLIENT = f"{NODE_DIR}/certificates/kubelet-client-current.pem"
_MASTER_CAS = (f"{MASTER_DIR}/ca-bundle.crt", f"{MASTER_DIR}/ca.crt")
_NODE_CAS = (f"{NODE_DIR}/client-ca.crt", f"{NODE_DIR}/ca.crt", *_MASTER_CAS)

_NEW_CA = by_hand(
    "If another control-plane node has a sound copy of this CA, copy it here. Otherwise replace the CA on every host, "
    "as the Kubernetes page 'Manual Rotation of CA Certificates' describes."
)
_NEW_KOPS_CA = by_hand("Rotate the CA with kops create keypair, as kOps's page on rotating secrets describes.")
_REISSUE = by_hand("Issue the certificate again with the tool that made it, or delete the file if nothing uses it.")
_NEW_LOGIN = by_hand(
    "The kubelet cannot renew this one itself. On a control-plane node, run kubeadm kubeconfig user "
    "--org system:nodes --client-name system:node: followed by this node's name, and save its output here as "
    f"{Installer.kubelet_kubeconfig}."
)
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
        log = "journalctl -u kubelet -u atomic-openshift-node -u origin-node | grep -i certificate | tail"
        approve = "kubectl certificate approve" if cli == "kubectl" else "oc adm certificate approve"
        return (
            shell(f"{cli} get csr", purpose="The kubelet renews it once its request is approved.")
            + by_hand(f"If one from this node is pending, and you expect it, approve it with {approve}.")
            + shell(log, on=Place.HOST, purpose="If there is none, see what keeps the kubelet from asking.")
        )


def use_renewed_login(host: Host) -> Fix:
    script = rf"s#^( *client-(certificate|key))-data:.*#\1: {KUBELET_CLIENT}#"
    purpose = "Have the kubelet log in with the certificate that it renews itself, in place of the embedded one."
    edit = edit_file(Installer.kubelet_kubeconfig, script, on=Place.HOST, purpose=purpose)
    return edit + host.installer.restart_kubelet()


def reissue_kubelet_login(host: Host) -> Fix:
    """As kubeadm's page on troubleshooting has it."""
    folder = f"{Installer.kubelet_folder}/pki"
    forget = f"{back_up(folder)} && rm -f {folder}/kubelet-client-*.pem"
    follow = by_hand(
        f"Once {KUBELET_CLIENT} is back, name it as client-certificate and client-key in "
        f"{Installer.kubelet_kubeconfig}, in place of the embedded ones, and restart the kubelet again."
    )
    return _NEW_LOGIN + shell(forget, on=Place.HOST) + host.installer.restart_kubelet() + follow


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
    Use(_KOPS, "ca.crt", _NEW_KOPS_CA),
    Use(_KOPS, "kubelet-server.crt kube-apiserver/server.crt", None, (f"{_KOPS}/ca.crt",)),
    Use(Installer.kubelet_folder, "kubeconfig", None),
    Use(_MEMBER, "system:etcd-server:* system:etcd-peer:*", signers=(f"{_MEMBER}/ca.crt",)),
    Use(_KUBESPRAY, "ca.pem member-{host}.pem node-{host}.pem", signers=(f"{_KUBESPRAY}/ca.pem",)),
)
_OTHER = Use("", "", vital=False)

# The programs that fail without a file, whatever they then log. Their words seldom name the certificate.
_NEEDED_BY = {
    Part.API_SERVER: "apiserver.crt apiserver-etcd-client.crt etcd/ca.crt etcd/server.crt master.server.crt "
    "master.etcd-client.crt master.etcd-ca.crt serving-kube-apiserver.crt etcd/client.crt",
    Part.CONTROLLER_MANAGER: "controller-manager.conf apiserver.crt",
    Part.SCHEDULER: "scheduler.conf apiserver.crt",
    Part.ETCD: "etcd/ca.crt etcd/server.crt etcd/peer.crt etcd/server-client.crt etcd/peer-server-client.crt",
}


def parts_that_need(path: str) -> list[Part]:
    return [part for part, names in _NEEDED_BY.items() if any(path.endswith(f"/{name}") for name in names.split())]


@functools.cache
def _bundled_uses(data: str, program: str) -> tuple[Use, ...]:
    """Those of k3s or RKE2. Any in kubeadm's places are then leftovers."""
    agent, tls = f"{data}/agent", f"{data}/server/tls"
    new_ca = by_hand(
        f"If another server has a sound copy of the CA, restore this one from it; an agent fetches its copy when it "
        f"starts. Otherwise make new CAs, and load them with {program} certificate rotate-ca."
    )
    # Only a restart with the files gone makes them anew.
    self_signed = by_hand("Move the certificate and its key out of their folder, and restart the program.")
    return (
        Use(agent, "client-ca.crt server-ca.crt", new_ca),
        Use(
            agent,
            f"client-kubelet.crt client-kube-proxy.crt client-{program}-controller.crt",
            None,
            (f"{agent}/client-ca.crt",),
        ),
        Use(agent, "serving-kubelet.crt", None, (f"{agent}/server-ca.crt",)),
        Use(tls, "client-ca.crt server-ca.crt request-header-ca.crt etcd/server-ca.crt etcd/peer-ca.crt", new_ca),
        # Newer releases no longer renew these, and use only the agent's.
        Use(
            tls,
            f"client-kube-proxy.crt client-{program}-controller.crt",
            None,
            replaced_by=f"{agent}/client-kubelet.crt",
        ),
        Use(tls, "*.nochain.crt", new_ca, replaced_by=f"{tls}/server-ca.crt"),
        Use(tls, "client-admin.crt client-controller.crt client-kube-apiserver.crt", None, (f"{tls}/client-ca.crt",)),
        Use(
            tls,
            f"client-scheduler.crt client-supervisor.crt client-{program}-cloud-controller.crt",
            None,
            (f"{tls}/client-ca.crt",),
        ),
        Use(tls, "serving-kube-apiserver.crt", None, (f"{tls}/server-ca.crt",)),
        Use(tls, "client-auth-proxy.crt", None, (f"{tls}/request-header-ca.crt",)),
        Use(tls, "etcd/client.crt etcd/server-client.crt", None, (f"{tls}/etcd/server-ca.crt",)),
        Use(tls, "etcd/peer-server-client.crt", None, (f"{tls}/etcd/peer-ca.crt",)),
        Use(tls, "kube-controller-manager/* kube-scheduler/*", self_signed, vital=False),
    )


def use_of(path: str, host: Host) -> Use:
    bundle = host.installer
    uses = _bundled_uses(bundle.data, bundle.program) if isinstance(bundle, Bundle) else _USES
    for use in (use for use in uses if path.startswith(use.folder)):
        for pattern in use.patterns.split():
            if fnmatch.fnmatchcase(path, f"{use.folder}/{pattern.replace('{host}', host.name)}"):
                return use
    return _OTHER
