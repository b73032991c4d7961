# Sends when each of the node's programs started, and facts about the files that it reads at its start.
# Of a key or a certificate only the public key leaves, and of a kubeconfig only its server.
# shellcheck disable=SC2013,SC2086 # The paths that match hold no space.
! ug_has /etc/origin /etc/machine-config-daemon || exit
processes="" session="" seen="" newline="
"
if [ -n "$LIVE" ]; then
  boot=$(sed -n "s/^btime //p" "$R/proc/stat")
  processes=$(grep -hE "^[0-9]+ .(kubelet|containerd|crio|etcd|kube-[a-z]*). [^Z]" "$R"/proc/[0-9]*/stat)
  read -r _ _ _ _ _ session _ </proc/self/stat
  ug_say now "$(date +%s)" -
fi
! ug_has /sos_logs /sos_reports || ug_say sosreport - -
! command -v openssl >/dev/null || ug_say has openssl openssl
# process NAME PROGRAM sets pid and started. Of several of one name, as with a cluster in a pod, the youngest counts.
process() {
  name=$1 program=$2 pid="" started=0 IFS=$newline
  for line in $processes; do
    IFS=" "; set -- $line
    # Other probes are running kubelet --version and the like at this moment.
    [ "$6" != "$session" ] || continue
    if [ "$2" = "($name)" ] && [ $((boot + ${22} / 100)) -gt $started ]; then pid=$1 started=$((boot + ${22} / 100)); fi
  done
  unset IFS
  [ -z "$pid" ] || ug_say started $started "$program"
}
dated() {
  ug_look "$1"; ug_say start_file "$S" "$1"
  [ "$S" = file ] || return 1
  changed=$(date -r "$P" +%s); ug_say changed "$changed" "$1"
}
of_key() { openssl pkey -pubout -passin pass: | ug_send output "public key $1"; }
of_certificate() { openssl x509 -pubkey -noout | ug_send output "public certificate $1"; }
field() { grep -v "^ *#" "$P" | tr -d "\"\047\r" | tr "\t" " " | grep -oE "(^|[ {,])$1: *[^ ,}]+" | sed "s/^[^:]*: *//"; }
# embedded FIELD FUNCTION PATH. It passes over several values, and one that YAML continues elsewhere.
embedded() {
  data=$(field "$1")
  case $data in ""|*"$newline"*|[\>\|\!\&\*]*) ;; *) printf %s "$data" | base64 -d | $2 "$3";; esac
}
kubeconfig() {
  servers=$(field server | sed "s,//.*@,//,")
  printf "%s\n" "$servers" | ug_send output "servers $1"
  embedded client-key-data of_key "$1"
  embedded client-certificate-data of_certificate "$1"
  # Only a server that the running program has never used is asked. Behind a proxy, our answer would not be its own.
  [ -n "$pid" ] && [ "$changed" -gt $started ] && [ -z "$(field proxy-url)" ] || return 0
  ! grep -qi "https_proxy=[a-z0-9]" "$R/proc/$pid/environ" || return 0
  case $servers in *[!]A-Za-z0-9.:/_[-]*) ;; https://*)
    ug_run "server $1" curl 8 "unset HOME; curl -q -gks --noproxy \"*\" -m 5 -o /dev/null \"\$1/version\"" "$servers";;
  esac
}
# examine FLAG PATH
examine() {
  case $seen in *"|$2|"*) return 0;; esac
  seen="$seen|$2|"
  dated "$2" && ug_open start_files "$2" || return 0
  case $1 in
    *kubeconfig) kubeconfig "$2";;
    service-account-key-file) ;;
    *key-file|*keyfile|*-key|tlsPrivateKeyFile) of_key "$2" <"$P";;
    *cert-file|*certfile|*-certificate|*ca-file|*cafile|tlsCertFile|clientCAFile) of_certificate "$2" <"$P";;
    audit-policy-file|config)
      # A scheduler's extender may have its private key in the file.
      ! grep -q keyData "$P" || return 0
      { ! grep -qE "(audit|kubescheduler\.config)\.k8s\.io/" "$P" || cat "$P"; } | ug_send output "document $2";;
  esac
}
named() { grep -v "^ *#" | grep -oE -e "--[a-z-]*(file|config|conf|certificate|key|authority)[= ]/[A-Za-z0-9._/@:+-]+" | tr " " =; }
values() { sed -n "s,^[ -]*$1: *[\"\047]*\(/[A-Za-z0-9._/@:+-]*\).*,\1,p" "$manifest" | sed "s,/$,,"; }
backup() { ug_path "$1"; ug_say installer_ran "$(date -r "$P" +%s)" "$1"; }
ug_each backup "$BACKUPS" "kubeadm-*"
for runtime in containerd crio; do process $runtime $runtime; done
dated /etc/containerd/config.toml; ug_each dated /etc/containerd/conf.d "*.toml"
dated /etc/crio/crio.conf; ug_each dated /etc/crio/crio.conf.d "*"

for program in kube-apiserver kube-controller-manager kube-scheduler etcd; do
  ug_open start_files "$MANIFESTS/$program.yaml" || continue
  manifest=$P
  # The kernel keeps 15 characters of a name.
  process "${program%-manager}" $program
  mounts=$(values mountPath) sources=$(values path)
  for flag in $(named <"$manifest"); do
    path=${flag#*=} flag=${flag%%=*}
    for mount in $mounts; do
      case $path in "$mount"|"$mount"/*) ;; *) continue;; esac
      # The controller knows which volume it is. Here, it is the one at the same path, or else any.
      case $newline$sources$newline in *"$newline$mount$newline"*) candidates=$mount;; *) candidates=$sources;; esac
      for source in $candidates; do
        file=$source${path#"$mount"}
        examine "${flag#--}" "$file"
        # A file that is mounted by itself, and was then replaced, is still there as the program read it.
        old=$R/proc/$pid/root$path
        # shellcheck disable=SC3013 # dash, BusyBox and bash all have -ef.
        if [ -n "$pid" ] && [ "$path" = "$mount" ] && [ ! "$old" -ef "$R$file" ] && cmp -s "$old" "$R$file"; then
          ug_say unchanged - "$file"
        fi
      done
    done
  done
done
ug_open start_files "$ADMIN" && field server | sed "s,//.*@,//," | ug_send output "servers $ADMIN"
# What it takes to write the kubelet's kubeconfig anew. kubeadm gives kube-proxy the same server.
proxy_server() { ug_open proxy "$1" && field server | sed "s,//.*@,//,"; }
if ! ug_has "$LOGIN" && ug_has "$CLIENT" && ug_has "$CA"; then
  ug_each proxy_server "$PODS" "*/volumes/kubernetes.io~configmap/kube-proxy/kubeconfig.conf" | ug_send output "proxy servers"
fi

process kubelet kubelet
[ -z "$pid" ] || tr "\0" "\n" <"$R/proc/$pid/cmdline" | ug_send output "running command"
text=$(ug_unit start_files kubelet.service Environment ExecStart)
for file in $(printf "%s\n" "$text" | sed -n "s,^EnvironmentFile *= *-*/,/,p; s,^#file ,,p"); do
  dated "$file" && ug_open start_files "$file" && text="$text$newline$(cat "$P")"
done
for flag in $(printf "%s\n" "$text" | named); do
  path=${flag#*=} flag=${flag%%=*}
  [ "$flag" = --config ] || { examine "${flag#--}" "$path"; continue; }
  dated "$path" || continue
  ug_open start_files "$path" || continue
  manifest=$P
  for setting in clientCAFile tlsCertFile tlsPrivateKeyFile resolvConf staticPodPath; do
    for file in $(values $setting); do examine $setting "$file"; done
  done
done
for folder in $(printf "%s\n" "$text" | grep -oE -e "--config-dir[= ]/[A-Za-z0-9._/@:+-]+" | sed "s,^[^/]*,,"); do
  ug_each dated "${folder%/}" "*.conf"
done
