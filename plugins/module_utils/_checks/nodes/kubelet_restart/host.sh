# Sends the swap that is on, the swap that the next boot turns on, the checkpoint's CPU policy, and whether cgroups are v1.
# The shell reads these itself, and only a host without cgroup v2 pays for a process.
! ug_has /etc/origin /etc/machine-config-daemon || exit
ug_path /proc/swaps
[ ! -r "$P" ] || while read -r w rest || [ -n "$w" ]; do
  case $w in ""|Filename) ;; *) ug_say swap on "$w";; esac
done <"$P"
masked() { ug_path "$1"; [ "$P" != "$R/dev/null" ] && [ ! -c "$P" ] || off=1; }
off=""; masked /etc/systemd/system/swap.target; ug_each masked /etc/systemd/system "*.swap"
if [ -z "$off" ] && ug_path /etc/fstab && [ -r "$P" ]; then
  while read -r w at type options rest || [ -n "$w" ]; do
    case "$w $type ,$options," in
      \#*|*,noauto,*) ;;
      /dev/*" swap "*|[!/]*" swap "*) ug_say fstab swap "$w";;
      *" swap "*) ! ug_has "$w" || ug_say fstab swap "$w";;
    esac
  done <"$P"
fi
ug_path "$checkpoint"
[ ! -r "$P" ] || { read -r w <"$P"; w=${w#*\"policyName\":\"}; ug_say cpu_policy - "${w%%\"*}"; }
if ! ug_has /sys/fs/cgroup/cgroup.controllers; then
  ug_path /proc/mounts
  if grep -qE " /sys/fs/cgroup/[^ ]+ cgroup " "$P" || ug_has /sys/fs/cgroup/memory; then ug_say cgroup v1 -; fi
fi
