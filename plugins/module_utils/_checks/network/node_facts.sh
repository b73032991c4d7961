# Ends the block on a host without pods, and sets DNS and DOMAIN as the kubelet has them.
ug_has /var/lib/kubelet/pods /run/containerd /run/k3s/containerd /run/crio /var/lib/origin/openshift.local.volumes/pods || exit
ug_say runs yes pods
# Flags first, since they override the configuration.
# Without its punctuation, a setting is a name and then a value, in a flag, in YAML and in JSON.
words=$(for f in /etc/default/kubelet /etc/sysconfig/kubelet /var/lib/kubelet/kubeadm-flags.env \
  /etc/kubernetes/kubelet.env /var/lib/kubelet/config.yaml /etc/kubernetes/kubelet-config.yaml \
  /etc/kubernetes/kubelet/config.json /etc/kubernetes/kubelet/kubelet-config.json /var/lib/kubelet/kubelet.conf; do
  ! ug_open kubelet_dns $f || grep -v "^ *#" "$P"
done | tr "\042\047[],=\r\n" "        ")
setting() { echo "$words" | grep -oE "(--$1|$2 *:) +(- +)?($3)" | sed -n "1s/.* //p"; }
DNS=$(setting cluster-dns clusterDNS "([0-9]+\.){3}[0-9]+|[0-9a-f]*:[0-9a-f:]+")
DOMAIN=$(setting cluster-domain clusterDomain "[A-Za-z0-9][A-Za-z0-9.-]*[A-Za-z0-9]")
