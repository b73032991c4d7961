# Sends whether the host forwards packets, and the files that turn it off.
value() { v=; ug_path "/proc/sys/$1"; [ ! -f "$P" ] || read -r v <"$P"; }
case $DNS in
  *:*) key=net.ipv6.conf.all.forwarding; value net/ipv6/conf/all/forwarding; on=$v;;
  *) key=net.ipv4.ip_forward; value net/ipv4/ip_forward; on=$v
    ug_path /proc/net/route
    # IPv4 can be on for single interfaces, as OVN-Kubernetes and systemd-networkd set it.
    # shellcheck disable=SC2013  # An interface's name is one word.
    [ "$on" != 0 ] || for link in ovn-k8s-mp0 $(awk "\$2 == \"00000000\" { print \$1 }" "$P"); do
      value "net/ipv4/conf/$link/forwarding"; [ "$v" != 1 ] || on=1
    done;;
esac
[ -z "$on" ] || ug_say forwarding "$on" $key
[ "$on" != 0 ] || for f in "$R"/etc/sysctl.conf "$R"/etc/sysctl.d/*.conf; do
  [ -L "$f" ] || ! grep -qE "^ *-?$key *= *0" "$f" || ug_say forwarding_off_in - "${f#"$R"}"
done
