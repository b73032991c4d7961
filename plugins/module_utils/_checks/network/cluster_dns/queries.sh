# Asks the cluster's DNS, at its Service and at its pods, and sends the names of the CNI plugins.
[ -n "$DNS" ] || exit
ug_say cluster_dns "$DNS" address
if is_cloud_service "$DNS"; then ug_say cluster_dns yes cloud; exit; fi
name=kubernetes.default.svc.${DOMAIN:-cluster.local}
ug_say cluster_dns "$name" name
ask() {
  if command -v dig >/dev/null; then
    ug_run "$1$2" dig "$T" "dig +time=3 +tries=3 +noall +comments \"@\$1\" \"\$2.\" A" "$2" "$name"
  else ug_run "$1$2" "bash od" "$T" "exec bash -c \"\$3\" bash \"\$@\"" "$2" "$name" "$BASH_QUERY"; fi
}
ask "cluster_dns service " "$DNS"
[ -n "$LIVE" ] || exit
# Three are enough for one of them to be on another node, and few enough for a large cluster.
for pod in $(timeout 10 sh -c "$ENDPOINTS" sh "$DNS" 3 3>&- | tr -d "[]" |
  sed -n "s/^\([0-9a-f.:]*\):53$/\1/p" | head -n 3); do
  is_cloud_service "$pod" || ask "cluster_dns pod " "$pod"
done
for f in "$R"/etc/cni/net.d/*; do [ ! -f "$f" ] || head -c 65536 "$f"; done |
  grep -oE "\"(type|bridge)\" *: *\"[^\"]*" | sed "s/.*\"//" | ug_send output "cni plugins"
