# Sends where k3s or RKE2 keeps its files, which of its parts the host has, and the version that is installed.
ug_rancher || exit
ug_say rancher "$BUNDLE" name; ug_say rancher "$DATA" data; ug_say rancher "$CONFIG" config; ug_say rancher "$KUBELET" kubelet
for p in agent server/tls server/db/etcd/config; do ug_stat "$DATA/$p"; done
# A capture leaves out the folder of keys.
case $ug_start_with in *"/k3s "*" server "*|*"/k3s server "*) ug_say rancher yes server;; esac
! ug_has "$DATA/agent/pod-manifests/kube-apiserver.yaml" || ug_say rancher yes server
# RKE2 goes there where /usr/local is read-only.
PATH=$PATH:/opt/rke2/bin
ug_run "bundle version" "$BUNDLE" 10 "$BUNDLE --version"
