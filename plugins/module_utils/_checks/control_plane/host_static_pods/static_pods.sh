# Sends the state of each static pod of the control plane, its logs, and the kubelet's journal if one has no process.
# pod PROGRAM CONTAINER PODS says `runs`, `none`, or `unseen` where processes cannot tell: under `root`, with hidepid,
# or where one program plays every part. A process's name has 15 characters at most.
# Of a program that runs, logs are sent only if it was restarted lately.
# One that has only just started may be between two deaths, so it is watched for the rest of its first WATCH_S seconds.
stays_up() {
  comm=$(grep -lx "$(printf %.15s "$1")" "$R"/proc/[0-9]*/comm | head -n 1)
  [ -n "$comm" ] || return 1
  began=$(awk "{ print \$22 }" "${comm%comm}stat") up=$(sed "s/[. ].*//" "$R/proc/uptime")
  age=$WATCH_S
  if [ -n "$began" ] && [ -n "$up" ]; then age=$((up - began / 100)); fi
  while [ -e "$comm" ] && [ "$age" -ge 0 ] && [ "$age" -lt "$WATCH_S" ] && [ "$watched" -lt "$WATCH_S" ]; do
    sleep 1; age=$((age + 1)) watched=$((watched + 1))
  done
  [ -e "$comm" ]
}
pod() {
  ug_path /var/log/pods; logs=$P state=unseen
  if [ -n "$LIVE" ] && [ -r "$R/proc/1/comm" ]; then
    if stays_up "$1"; then state=runs
    elif [ -d "$logs" ] && [ -z "$openshift" ] && ! grep -qx hyperkube "$R"/proc/[0-9]*/comm; then state=none; fi
  fi
  ug_say static-pod $state "$1"
  if [ $state = runs ]; then
    # shellcheck disable=SC2086 # PODS is a glob.
    case $(find "$logs"/$3/"$2" -name "*.log" -mmin -5) in *.log*.log) ;; *) return;; esac
  fi
  # shellcheck disable=SC2231 # PODS is a glob.
  for f in "$logs"/$3/"$2"/[0-9]*.log; do
    f=/var/log/pods${f#"$logs"}
    ug_open static-pods "$f" && { head -n 1 "$P"; ug_messages <"$P"; } | ug_send output "static log $1 $f"
  done
  [ $state != none ] || lacking=1
}
m=/etc/kubernetes/manifests lacking="" openshift="" watched=0
! ug_has /etc/origin /etc/machine-config-daemon || openshift=1
bundled=$m; ! ug_rancher || bundled=$DATA/agent/pod-manifests
for p in kube-apiserver kube-controller-manager kube-scheduler etcd; do
  if ug_has $m/$p-pod.yaml; then pod $p $p "openshift-$p*"
  elif ug_has $m/$p.yaml "$bundled/$p.yaml"; then pod $p $p "kube-system_$p-*"; fi
done
m=/etc/origin/node/pods
if ug_has /var/log/pods; then
  ! ug_has $m/apiserver.yaml || { pod kube-apiserver api "*"; pod kube-controller-manager controllers "*"; }
  ! ug_has $m/etcd.yaml || pod etcd etcd "*"
fi
[ -z "$lacking" ] || ug_journal kubelet "$LIMIT_S" static-
