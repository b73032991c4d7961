# A dead nameserver must make a lookup fail well inside the time limit, or it would pass for a hung probe.
export RES_OPTIONS="timeout:2 attempts:2"
DIG="dig +short +time=2 +tries=2 -t SRV -q _etcd-server-ssl._tcp.\$1."
# ug_domain TAG: sets D to the domain of etcd's records, unless it is given.
# Later releases have no such records, and other installers also name hosts etcd-N, so the host name is a last resort.
ug_domain() {
  [ -z "$D" ] || return 0
  ! ug_has /etc/kubernetes/manifests/etcd-pod.yaml || return 0
  if ug_open "$1" /etc/kubernetes/manifests/etcd-member.yaml; then
    D=$(sed -n "s/.*--discovery-srv=\([A-Za-z0-9._-]*\).*/\1/p" "$P" | head -n 1)
  elif ug_has /var/lib/kubelet/kubeconfig || ! ug_has /etc/pivot /etc/machine-config-daemon; then
    return 0
  fi
  [ -n "$D" ] || D=$(uname -n | sed -n "s/^etcd-[0-9]*\.\([A-Za-z0-9._-]*\)$/\1/p")
  D=${D%.}
}
ug_targets() {
  timeout "$T" sh -c "$DIG" sh "$D" 3>&- | sed -n "s/^[0-9]* [0-9]* [0-9]* \([A-Za-z0-9][A-Za-z0-9._-]*\)\.$/\1/p"
}
ug_addresses() { { ip -o addr || hostname -I; } | ug_send output "addresses $1"; }
