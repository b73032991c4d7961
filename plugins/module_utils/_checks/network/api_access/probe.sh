# Asks the API server that each kubeconfig of a kubelet names, and sends the firewall's rules that refuse a TCP port.
[ -n "$LIVE" ] || exit
! ug_rancher || KUBECONFIGS=$DATA/agent/kubelet.kubeconfig
for f in $KUBECONFIGS; do
  ug_open api_access "$f" || continue
  server=$(grep -v "^ *#" "$P" | grep -oE "server\"?: *.?https://([A-Za-z0-9][A-Za-z0-9._-]*|\[[0-9a-fA-F:]+\])(:[0-9]+)?" |
    sed "s,.*https:,https:," | sort -u)
  # A file with several servers does not say which one the kubelet uses.
  case $server in ""|*https:*https:*) continue;; esac
  ug_say api_server "$server" "$f"
  ! grep -q "proxy-url" "$P" || ug_say api_access yes "proxy $f"
  ug_run "api_access $server" curl "$T" "$ASK" "$server"
done
# shellcheck disable=SC2013  # These paths hold no space.
for p in $(grep -lx kubelet "$R"/proc/[0-9]*/comm); do
  ! grep -qi "https_proxy=[a-z0-9]" "${p%comm}environ" || ug_say api_access yes proxy
done
# The legacy iptables is run only if it is in use, since it would load modules.
if ! grep -qx filter "$R/proc/net/ip_tables_names"; then tool="xtables-nft-multi iptables"
elif command -v xtables-legacy-multi >/dev/null; then tool="xtables-legacy-multi iptables"
else tool=iptables; fi
# shellcheck disable=SC2086  # A tool with its argument.
for chain in INPUT OUTPUT; do timeout 5 $tool -w 2 -S $chain 3>&-; done |
  grep -E -- "-p tcp .*--dports? .*-j (DROP|REJECT)" | head -n 50 | ug_send output "refusing rules"
