"""Which certificates a host has, who should have signed each, and how they leave the host without their keys."""

from __future__ import annotations

import fnmatch
from dataclasses import dataclass

from ...._evidence.script import compact, quote
from ...api import probes
from ..host_clock import STAMPS
from .openshift3 import (
    REDEPLOY,
    REDEPLOY_ALL,
    REDEPLOY_CA,
    REDEPLOY_ETCD,
    REDEPLOY_ETCD_CA,
    REDEPLOY_NAMED,
    SERVED_FILES,
)

_MASTER, _NODE, _PKI = "/etc/origin/master", "/etc/origin/node", "/etc/kubernetes/pki"
_MEMBER, _KUBESPRAY = "/etc/kubernetes/static-pod-resources/etcd-member", "/etc/ssl/etcd/ssl"
KUBELET_CLIENT = "/var/lib/kubelet/pki/kubelet-client-current.pem"
_NODE_CLIENT = f"{_NODE}/certificates/kubelet-client-current.pem"
_MASTER_CAS = (f"{_MASTER}/ca-bundle.crt", f"{_MASTER}/ca.crt")
_NODE_CAS = (f"{_NODE}/client-ca.crt", f"{_NODE}/ca.crt", *_MASTER_CAS)

_KUBEADM = "# Restart the control-plane pods afterwards.\nkubeadm certs renew all"
_KUBEADM_CA = "Replace the CA on every host, as the Kubernetes page 'Manual Rotation of CA Certificates' describes."
_ROTATION = (
    "# The kubelet renews it once its request is approved. Look for one that is pending:\n{cli} get csr\n"
    "# On the host:\njournalctl -u kubelet -u atomic-openshift-node -u origin-node | grep -i certificate | tail"
)
_REISSUE = "Issue the certificate again with the tool that made it, or delete the file if nothing uses it."


@dataclass(frozen=True)
class Use:
    """What files of one kind are for."""

    # Separated by spaces, and relative to `folder`. {host} is the inventory name.
    folder: str
    patterns: str
    remedy: str = _REISSUE
    signers: tuple[str, ...] = ()
    # Whether the cluster stops without it. Others may be leftovers, and only warn.
    vital: bool = True
    rotates: bool = False
    # Once this file exists, nothing uses ours.
    replaced_by: str = ""


# The first match counts.
_USES = (
    Use(_MASTER, "ca.crt ca-bundle.crt client-ca-bundle.crt", REDEPLOY_CA),
    Use(_MASTER, "service-signer.crt", REDEPLOY_ALL),
    Use(_MASTER, "named_certificates/*", REDEPLOY_NAMED, vital=False),
    Use(_MASTER, "master.etcd-ca.crt", REDEPLOY_ETCD_CA),
    Use(_MASTER, "master.etcd-client.crt", REDEPLOY_ETCD, (f"{_MASTER}/master.etcd-ca.crt", *_MASTER_CAS)),
    Use(_MASTER, "master.server.crt master.*-client.crt admin.* openshift-master.*", REDEPLOY, _MASTER_CAS),
    Use(_MASTER, "front*proxy-ca.crt aggregator-front-proxy.crt", REDEPLOY),
    Use(_NODE, "certificates/*", _ROTATION, _NODE_CAS, rotates=True),
    Use(_NODE, "ca.crt", REDEPLOY_CA, _NODE_CAS, replaced_by=_NODE_CLIENT),
    Use(_NODE, "server.crt system:node:*", REDEPLOY, _NODE_CAS, replaced_by=_NODE_CLIENT),
    Use(_NODE, "client-ca.crt", REDEPLOY_CA, _NODE_CAS),
    Use(_NODE, "node.kubeconfig", REDEPLOY_ALL, _NODE_CAS),
    Use(_NODE, "bootstrap.kubeconfig", REDEPLOY_ALL, _NODE_CAS, vital=False),
    Use("/etc/etcd", "ca.crt", REDEPLOY_ETCD_CA),
    Use("/etc/etcd", "server.crt peer.crt", REDEPLOY_ETCD, ("/etc/etcd/ca.crt",)),
    Use(_PKI, "ca.crt front-proxy-ca.crt etcd/ca.crt", _KUBEADM_CA),
    Use(_PKI, "apiserver.crt apiserver-kubelet-client.crt", _KUBEADM, (f"{_PKI}/ca.crt",)),
    Use(_PKI, "front-proxy-client.crt", _KUBEADM, (f"{_PKI}/front-proxy-ca.crt",)),
    Use(_PKI, "apiserver-etcd-client.crt etcd/server.crt etcd/peer.crt", _KUBEADM, (f"{_PKI}/etcd/ca.crt",)),
    Use(_PKI, "etcd/healthcheck-client.crt", _KUBEADM, (f"{_PKI}/etcd/ca.crt",)),
    Use("/etc/kubernetes", "admin.conf controller-manager.conf scheduler.conf", _KUBEADM, (f"{_PKI}/ca.crt",)),
    Use("/etc/kubernetes", "super-admin.conf", _KUBEADM, (f"{_PKI}/ca.crt",), vital=False),
    Use("/etc/kubernetes", "kubelet.conf", _REISSUE, (f"{_PKI}/ca.crt",)),
    Use("/etc/kubernetes", "kubeconfig", "Boot the host from new Ignition files.", replaced_by=KUBELET_CLIENT),
    Use("/var/lib/kubelet", "pki/kubelet-client-current.pem", _ROTATION, (f"{_PKI}/ca.crt",), rotates=True),
    # It stays behind when serverTLSBootstrap is turned off.
    Use("/var/lib/kubelet", "pki/kubelet-server-current.pem", _ROTATION, vital=False, rotates=True),
    Use(_MEMBER, "system:etcd-server:* system:etcd-peer:*", signers=(f"{_MEMBER}/ca.crt",)),
    Use(_KUBESPRAY, "ca.pem member-{host}.pem node-{host}.pem", signers=(f"{_KUBESPRAY}/ca.pem",)),
)
_OTHER = Use("", "", vital=False)


def use_of(path: str, host: str) -> Use:
    for use in (use for use in _USES if path.startswith(use.folder)):
        for pattern in use.patterns.split():
            if fnmatch.fnmatchcase(path, f"{use.folder}/{pattern.replace('{host}', host)}"):
                return use
    return _OTHER


# `certs` passes on only what lies between a certificate's first line and the next row of dashes, so not even a
# certificate that is cut short takes a key with it. A kubeconfig's data is decoded first, since it can hold a key too.
# /var/lib/kubelet/pki/kubelet.crt is left out: it is self-signed, nothing verifies it, and it expires unnoticed.
_SHELL = compact(rf"""
certs() {{ sed -n "/^-----BEGIN CERTIFICATE-----[[:space:]]*$/,/-----/{{s/\(-----[A-Z ]*-----\).*/\1/;p;}}"; }}
pem() {{ ug_open certificates "$1" && certs <"$P" | ug_send output "certificate $1"; }}
kubeconfig() {{
  ug_open certificates "$1" || return 0
  n=0
  grep -v "^ *#" "$P" | tr -d "\"\047\r" | grep -oE "(certificate-authority|client-certificate)(-data)?: *[^ ,}}]+" |
  while IFS=": " read -r k v; do
    n=$((n + 1))
    case $k in
      *-data) printf %s "$v" | base64 -d | certs | ug_send output "embedded ${{k%%-*}} $n $1";;
      *) case $v in /*) ;; *) v=${{1%/*}}/$v;; esac
         ug_look "$v"; ug_say "names:$S" "${{k%%-*}}" "$1|$v"
         ug_open certificates "$v" && certs <"$P" | ug_send output "named ${{k%%-*}} $n $1|$v";;
    esac
  done
}}
within() {{
  ug_look "$2"; d=$P
  [ $S = directory ] || {{ [ $S != denied ] || ug_say denied:certificates - "$2"; return 0; }}
  [ -r "$d" ] && [ -x "$d" ] || {{ ug_say denied:certificates - "$2"; return 0; }}
  for f in "$d"/$3; do case $f in *-key.pem) ;; *) $1 "$2${{f#"$d"}}";; esac; done
}}
for p in {_MASTER} {_MASTER}/named_certificates {_NODE} /etc/etcd {_PKI} {_PKI}/etcd; do within pem $p "*.crt"; done
ug_has /etc/kubernetes/manifests/etcd-pod.yaml || within pem {_MEMBER} "*.crt"
for p in {_NODE}/certificates /var/lib/kubelet/pki; do within pem $p "kubelet-*-current.pem"; done
within pem {_KUBESPRAY} "*.pem"
for p in {_MASTER} {_NODE}; do within kubeconfig $p "*.kubeconfig"; done
for p in admin.conf super-admin.conf controller-manager.conf scheduler.conf kubelet.conf kubeconfig; do
  kubeconfig /etc/kubernetes/$p
done
ug_look {_MASTER}/master-config.yaml; [ $S != file ] || grep -o "certFile:.*" "$P" | ug_send output "{SERVED_FILES}"
given() {{ ug_look "$1"; ug_say given $S "$1"; case $1 in *.crt|*.pem|*.cert) pem "$1";; *) kubeconfig "$1";; esac; }}
ug_path /sos_commands; [ -n "$LIVE" ] || [ ! -d "$P" ] || ug_say clock "$(date -r "$P" +%s)" first
""")


def certificate_probes(paths: list[str]) -> list[str]:
    return [STAMPS, probes.block(_SHELL, *(f"given {quote(path)}" for path in paths))]
