# Prints ADDRESS:PORT for up to $2 pods behind the Service's address $1, in any mode of kube-proxy.
# The legacy iptables is run only if it is in use, since it would load modules.
# shellcheck disable=SC2046,SC2086  # Names of chains, an address's numbers and a tool with its argument are split.
case $1 in *:*) family=ip6;; *) family=ip;; esac
follow() {
  tool=$1
  rules() { $tool -w 2 -t nat -S "$1"; }
  for service in $(rules KUBE-SERVICES | grep -F -- "-d $2/" | grep -e "-p udp" | grep -oE "KUBE-SVC-[A-Z0-9]+"); do
    for pod in $(rules $service | grep -oE "KUBE-SEP-[A-Z0-9]+" | head -n $3); do
      rules $pod | sed -n "s/.*--to-destination \([^ ]*\).*/\1/p"
    done
  done
}
{
  if ! grep -qx nat "$R/proc/net/${family}_tables_names"; then follow "xtables-nft-multi ${family}tables" $1 $2
  elif command -v xtables-legacy-multi >/dev/null; then follow "xtables-legacy-multi ${family}tables" $1 $2
  else follow ${family}tables $1 $2; fi
  chain=$(nft list map $family kube-proxy service-ips | grep -F " $1 . udp . 53 " | grep -oE "service-[^ ,]*/[^ ,]*")
  [ -z "$chain" ] || nft list chain $family kube-proxy "$chain" | grep -oE "__[0-9a-f.]+/53" | sed "s/__//; s,/,:,"
  [ $family = ip6 ] || awk -v service="$(printf %02X $(echo $1 | tr . " ")):0035" "
    \$1 != \"->\" { mine = \$1 == \"UDP\" && \$2 == service } mine && \$1 == \"->\" && \$4 > 0 { print \$2 }
  " "$R/proc/net/ip_vs" | sed "s/:/ 0x/; s/^\(..\)\(..\)\(..\)\(..\)/0x\1 0x\2 0x\3 0x\4/" |
    while read -r bytes; do printf "%d.%d.%d.%d:%d\n" $bytes; done
} 2>/dev/null
