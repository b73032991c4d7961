# ug_rancher: whether k3s or RKE2 is installed. Sets BUNDLE to its name, DATA to its data-dir, CONFIG to its
# configuration file, and KUBELET to the kubelet's folder. A host with neither pays for no process.
ug_rancher_text() {
  for ug_r; do
    ug_path "${ug_r%/*}"
    for ug_m in "$P"/${ug_r##*/}; do ug_path "${ug_m#"$R"}"; [ ! -f "$P" ] || { grep -v "^ *#" "$P"; echo; }; done
  done | tr -d "\042\047\134" | tr "\r\n\t" "   "
}
# ug_rancher_path PATTERN TEXT: the last path that follows the pattern.
ug_rancher_path() { printf "%s\n" "$2" | grep -oE "($1)/[A-Za-z0-9._/@+-]*[A-Za-z0-9._@+-]" | sed -n "\$s,^[^/]*,,p"; }
ug_rancher() {
  for BUNDLE in rke2 k3s; do
    ug_u=/etc/systemd/system/$BUNDLE
    ug_has /etc/rancher/$BUNDLE /var/lib/rancher/$BUNDLE $ug_u.service $ug_u-agent.service || continue
    # kubeadm reset removes this file. Beside it, a k3s or RKE2 that does not start at boot is a leftover.
    ug_w=/etc/systemd/system/multi-user.target.wants/$BUNDLE
    ! ug_has /etc/kubernetes/kubelet.conf || ug_has $ug_w.service $ug_w-server.service $ug_w-agent.service || continue
    ug_start_with=$(ug_rancher_text "/etc/default/$BUNDLE*" "/etc/sysconfig/$BUNDLE*" "$ug_u*.service.env" "$ug_u*.service" \
      $ug_u.service.d/"*.conf" $ug_u-server.service.d/"*.conf" $ug_u-agent.service.d/"*.conf")
    CONFIG=$(ug_rancher_path "(K3S|RKE2)_CONFIG_FILE=| --config[= ]+|(server|agent) +-c +" "$ug_start_with")
    CONFIG=${CONFIG:-/etc/rancher/$BUNDLE/config.yaml}
    ug_all="$(ug_rancher_text "$CONFIG" "$CONFIG.d/*.y*ml") $ug_start_with"
    DATA=$(ug_rancher_path "(K3S|RKE2)_DATA_DIR=|data-dir: +| (--data-dir|-d)[= ]+" "$ug_all")
    KUBELET=$(ug_rancher_path "[ =,[](--)?root-dir=" "$ug_all")
    ug_has "${KUBELET:=/var/lib/kubelet}" || KUBELET=/var/lib/kubelet
    for DATA in $DATA /var/lib/rancher/$BUNDLE; do ! ug_has "$DATA/agent" "$DATA/server" || return 0; done
  done
  return 1
}
