# Sends the host's names, its machine id and the version that it runs.
ug_read /etc/sysconfig/KUBELET_HOSTNAME_OVERRIDE
# The shell reads these itself: every process started here is paid for on every host.
for p in /etc/machine-id /etc/hostname; do
  w=; ug_path $p; [ ! -f "$P" ] || read -r w ug_l <"$P"
  ug_say word "$w" $p
done
[ -z "$LIVE" ] || ug_say name "$(uname -n)" -
if ug_has /etc/origin; then
  ug_run "rpm version" rpm 10 "rpm -q --qf \"v%{VERSION}\\n\" atomic-openshift atomic-openshift-node origin origin-node"
elif ug_has /etc/kubernetes && ! ug_has /etc/machine-config-daemon /etc/pivot; then
  ug_run "kubelet version" kubelet 10 "kubelet --version"
fi
# Only this key leaves the host here: the files hold credentials too.
for p in atomic-openshift-master-api origin-master-api atomic-openshift-node origin-node; do
  ug_path /etc/sysconfig/$p
  [ -f "$P" ] && head -c 65536 <"$P" | while read -r w || [ -n "$w" ]; do
    case $w in IMAGE_VERSION=*) ug_say image "${w%% *}" /etc/sysconfig/$p;; esac
  done
done
# What `kubeadm upgrade` changes before the kubelet. A dry run makes its folders too, but leaves them empty.
for p in /etc/kubernetes/manifests/etcd.yaml /etc/kubernetes/manifests/kube-apiserver.yaml; do
  ug_path $p
  [ -f "$P" ] && [ -r "$P" ] && head -c 65536 <"$P" | while read -r w || [ -n "$w" ]; do
    case ${w#- } in image:*) ug_say tag "${w##*[: ]}" $p; break;; esac
  done
done
ug_each ug_stat /etc/kubernetes/tmp "kubeadm-kubelet-config*/config.yaml"
ug_each ug_stat /etc/kubernetes/tmp "kubeadm-backup-manifests*/*.yaml"
