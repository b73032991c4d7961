# Sends the host's certificates, without their keys. `given PATH` sends a further file.
# This passes on only what lies between a certificate's first line and the next row of dashes, so not even a
# certificate that is cut short takes a key with it.
certs() { sed -n "/^-----BEGIN CERTIFICATE-----[[:space:]]*$/,/-----/{s/\(-----[A-Z ]*-----\).*/\1/;p;}"; }
pem() { ug_open certificates "$1" && certs <"$P" | ug_send output "certificate $1"; }
# Embedded data is decoded first, since it can hold a key too.
kubeconfig() {
  ug_open certificates "$1" || return 0
  n=0
  grep -v "^ *#" "$P" | tr -d "\"\047\r" | grep -oE "(certificate-authority|client-certificate)(-data)?: *[^ ,}]+" |
  while IFS=": " read -r k v; do
    n=$((n + 1))
    case $k in
      *-data) printf %s "$v" | base64 -d | certs | ug_send output "embedded ${k%%-*} $n $1";;
      *) case $v in /*) ;; *) v=${1%/*}/$v;; esac
         ug_look "$v"; ug_say "names:$S" "${k%%-*}" "$1|$v"
         ug_open certificates "$v" && certs <"$P" | ug_send output "named ${k%%-*} $n $1|$v";;
    esac
  done
}
within() {
  ug_look "$2"; d=$P
  [ "$S" = directory ] || { [ "$S" != denied ] || ug_say denied:certificates - "$2"; return 0; }
  if [ ! -r "$d" ] || [ ! -x "$d" ]; then ug_say denied:certificates - "$2"; return 0; fi
  for f in "$d"/$3; do case $f in *-key.pem) ;; *) $1 "$2${f#"$d"}";; esac; done
}
given() { ug_look "$1"; ug_say given "$S" "$1"; case $1 in *.crt|*.pem|*.cert) pem "$1";; *) kubeconfig "$1";; esac; }
K=/etc/kubernetes O=/etc/origin
for p in $O/master $O/master/named_certificates $O/node /etc/etcd $K/pki $K/pki/etcd; do within pem "$p" "*.crt"; done
ug_has $K/manifests/etcd-pod.yaml || within pem $K/static-pod-resources/etcd-member "*.crt"
# kubelet.crt is left out: it is self-signed, nothing verifies it, and it expires unnoticed.
for p in $O/node/certificates /var/lib/kubelet/pki; do within pem "$p" "kubelet-*-current.pem"; done
within pem /etc/ssl/etcd/ssl "*.pem"
if ug_rancher; then
  for p in agent server/tls server/tls/etcd server/tls/kube-controller-manager server/tls/kube-scheduler; do within pem "$DATA/$p" "*.crt"; done
elif ug_has /opt/kops; then
  for p in /srv/kubernetes /srv/kubernetes/kube-apiserver; do within pem $p "*.crt"; done
  kubeconfig /var/lib/kubelet/kubeconfig
fi
for p in master node; do within kubeconfig $O/$p "*.kubeconfig"; done
for p in admin.conf super-admin.conf controller-manager.conf scheduler.conf kubelet.conf kubeconfig; do
  kubeconfig $K/$p
done
ug_look $O/master/master-config.yaml; [ "$S" != file ] || grep -o "certFile:.*" "$P" | ug_send output "served files"
ug_path /sos_commands; [ -n "$LIVE" ] || [ ! -d "$P" ] || ug_say clock "$(date -r "$P" +%s)" first
