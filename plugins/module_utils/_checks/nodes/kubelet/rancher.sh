# Sends the unit of k3s or RKE2, its configuration files, and those of its kubelet. Credentials are blanked first.
ug_rancher || exit
k="(token|secret|-key|datastore-endpoint|vpn-auth|password)" a=$(printf "\047") q=$(printf "\042\047")
# In turn: the lines below a key, a key on a line of its own, a key in JSON, name=value, a flag and its value, and the
# same on two lines.
# What closes a list or continues a line stays, since the rest must still parse.
blank() {
  sed -E "/^[^ #-]/h;G;s/^( *- +| +)[^ #].*\\n[a-z0-9-]*$k:.*/\1x/;s/\\n.*//
    s/^([a-z0-9-]*$k: +)[^$q ].*/\1x/
    s/($k([$q]: *|: +))(\"([^\"\\\\]|\\\\.)*\"|(${a}[^$a]*$a)+|[^$q ,}]+)/\1 x/g
    s/($k=)[^$q, ]*[^]$q, \\\\]/\1x/g
    s/((--[a-z0-9-]*$k| -t)[$q]? +[$q]?)[^$q \\-][^$q ]*/\1x/g
    /(--[a-z0-9-]*$k|^[$q]?-t)[$q]? *\\\\\$/{n;s/^([[:space:]]*[$q]?)[^$q -][^$q ]*/\1x/;}"
}
for u in "$BUNDLE" "$BUNDLE-server" "$BUNDLE-agent"; do
  ug_unit rancher "$u.service" ExecStart= ExecStart= | blank | ug_send output "rancher unit $u"
done
options() { ug_open rancher "$1" && head -c "$LIMIT" <"$P" | blank | ug_send output "rancher file $1"; }
options "$CONFIG"
ug_each options "$CONFIG.d" "*.[yY]*[mM][lL]"
# What is no KubeletConfiguration may be another program's, or a kubeconfig.
config() {
  ug_look "$1"; ug_say kubelet_config "$S" "$1"
  ug_open rancher "$1" || return 0
  { if grep -q KubeletConfiguration "$P"; then blank <"$P"; else echo "kind: other"; fi; } | ug_send output "kubelet config $1"
}
for f in $(printf "%s\n" "$ug_all" | grep -oE "[ =,[](--)?config=/[A-Za-z0-9._/@+-]+" | sed "s,^[^/]*,," | sort -u); do config "$f"; done
ug_each config "$DATA/agent/etc/kubelet.conf.d" "*.conf"
