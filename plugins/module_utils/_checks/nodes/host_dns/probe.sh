# Looks up each name that the host needs, as `dns REASON NAME`, and sends its nameservers.
# shellcheck disable=SC2046,SC2086  # Lists of names are split on purpose. No name holds a space or a wildcard.
[ -n "$LIVE" ] || exit
[ -n "$N$D$MEMBER$INTERNAL" ] || ug_has /etc/origin /etc/kubernetes /etc/etcd /etc/etcd.env /etc/pivot || ug_rancher || exit
ask() { kind=$1; shift; for n; do ug_run "dns $kind $n" getent $T "getent ahosts \"\$1\"" "$n"; done; }
ask given $N
ask api $INTERNAL
ask public $PUBLIC
ask own "$(uname -n)"
# admin.kubeconfig also lists the public URL, and whatever `oc login` added, so only a file's sole server must resolve.
for f in /etc/kubernetes/kubelet.conf /etc/kubernetes/admin.conf /etc/kubernetes/kubeconfig \
  /var/lib/kubelet/kubeconfig /etc/origin/master/admin.kubeconfig /etc/origin/node/node.kubeconfig \
  /etc/origin/node/bootstrap.kubeconfig "$R"/etc/origin/node/system:node:*.kubeconfig; do
  ug_open dns "${f#"$R"}" || continue
  set -- $(grep -v "^ *#" "$P" | grep -oE "server\"?: *.?https?://[A-Za-z0-9][A-Za-z0-9._-]*" |
    sed "s,.*//,," | sort -u)
  if [ $# = 1 ]; then ask api $1; else ask public "$@"; fi
  case $1 in api-int.*) ask public "api.${1#api-int.}";; esac
done
if ug_open resolver /etc/resolv.conf; then
  servers=$(grep "^nameserver" "$P")
  # With systemd-resolved every host has the same stub, and another file has the real nameservers.
  case $servers in
    *127.0.0.53) ! ug_open resolver /run/systemd/resolve/resolv.conf || servers=$(grep "^nameserver" "$P");;
  esac
  echo "$servers" | ug_send output nameservers
fi
ug_domain dns
if [ -n "$D" ]; then
  ug_say domain "$D" dns
  ug_addresses dns
  ask api "api-int.$D"
  ask public "api.$D"
  ug_run "dig SRV" dig $T "$DIG" "$D"
  for i in $NUMBERS; do ask guess "etcd-$i.$D"; done
  ask target $(ug_targets)
fi
