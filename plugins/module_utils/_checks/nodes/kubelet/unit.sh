# Sends the kubelet's unit, its environment files and its configuration files.
# Credentials stay behind: those in an environment file, and those of a kubeconfig that --config names by mistake.
config() {
  ug_look "$1"; ug_say kubelet_config "$S" "$1"
  ug_open kubelet "$1" || return 0
  head -c $((2 * LIMIT)) <"$P" | grep -avE "(key-data|token|password)\"?:" | ug_send output "kubelet config $1"
}
! ug_has /etc/origin/node || exit
text=$(ug_unit kubelet kubelet.service Environment ExecStart)
printf "%s\n" "$text" | ug_send output "kubelet unit"
set -f
for f in $(printf "%s\n" "$text" | sed -n "s,^EnvironmentFile *= *-*/,/,p"); do
  ug_open kubelet "$f" || continue
  e=$(grep -viE "^[A-Z_]*(secret|password|token|proxy|_key)[A-Z_]*=" "$P")
  printf "%s\n" "$e" | ug_send output "kubelet environment $f"
  text="$text $e"
done
option="--config([-_]dir)?[= ]+.?/[A-Za-z0-9._/@:+-]+"
for f in $(printf "%s\n" "$text" | grep -oE -e "$option" | sed "s,^[^/]*,," | sort -u); do
  config "$f"
  [ "$S" = directory ] || continue
  set +f; ug_each config "${f%/}" "*.conf"; ug_each config "${f%/}" "*/*.conf"; set -f
done
