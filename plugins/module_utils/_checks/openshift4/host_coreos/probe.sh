if ug_open cpu /proc/cpuinfo; then
  grep -E "^(flags|cpu[[:space:]]*:|processor 0:)" "$P" | head -n 1 | ug_send output "coreos cpu"
fi
# Only the names of the registries leave the host. Go, unlike newer base64 commands, insists on the padding.
if ug_open logins "$PULL_SECRET"; then
  tr -d " \t\r\n" <"$P" | sed "s/\\\\[nr]//g; s/\\\\//g" | grep -o "\"[^\"]*\":{[^{}]*\"auth\":\"[^\"][^\"]*" |
    while IFS= read -r entry; do
      auth=${entry##*\"} entry=${entry#\"} login=
      if [ $((${#auth} % 4)) = 0 ]; then login=$(printf %s "$auth" | base64 -d) || login=; fi
      case $login in *:*) ;; *) ug_say coreos_bad_login - "${entry%%\"*}";; esac
    done
fi
