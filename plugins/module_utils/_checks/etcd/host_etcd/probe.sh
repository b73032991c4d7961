# Asks each endpoint, as `etcd URL`, and each peer port that DNS names, as `peer URL`.
# Each source adds endpoints to U. The first one with a client certificate supplies CA, CERT and KEY.
[ -n "$LIVE" ] || exit
K=/etc/kubernetes S4=/etc/kubernetes/static-pod-resources O=/etc/origin/master U="" OWN=
urls() { grep -oE "https?://([A-Za-z0-9][A-Za-z0-9._-]*|\[[0-9a-fA-F:]+\]):[0-9]+"; }
value() { sed -n "s/^[ \"-]*$1=[\"]*\([^\"[:space:]]*\).*/\1/p" "$F" | tail -n 1; }
login() { [ -z "$CERT" ] && [ -n "$2" ] && ug_open etcd "$3" && ug_open etcd "$2" && CA=${CA:-$1} CERT=$2 KEY=$3; }
login_any() { for c in "$R"$2; do c=${c#"$R"}; login "$1" "$c" "${c%.crt}.key"; done; }
for f in /etc/etcd/etcd.conf /etc/etcd.env; do
  ug_open etcd $f || continue
  F=$P; [ "$(value ETCD_NAME)" != default ] || continue
  U="$U $(value ETCD_ADVERTISE_CLIENT_URLS | urls)"
  OWN=$(value ETCD_INITIAL_ADVERTISE_PEER_URLS | urls | head -n 1)
  c=$(value ETCD_TRUSTED_CA_FILE)
  login "${c:-$(value ETCD_CA_FILE)}" "$(value ETCD_PEER_CERT_FILE)" "$(value ETCD_PEER_KEY_FILE)"
done
if ug_open etcd $O/master-config.yaml; then
  U="$U $(sed -n "/^etcdClientInfo:/,/^[a-z]/p" "$P" | grep -v -e "^ *#" -e "^[a-z]" | urls)"
  login $O/master.etcd-ca.crt $O/master.etcd-client.crt $O/master.etcd-client.key
fi
if ug_open etcd $K/manifests/kube-apiserver.yaml; then
  F=$P; U="$U $(value etcd-servers | urls)"
  login "$(value etcd-cafile)" "$(value etcd-certfile)" "$(value etcd-keyfile)"
fi
if ug_open etcd $K/manifests/etcd.yaml; then
  F=$P; U="$U $(value advertise-client-urls | urls)"
  OWN=$(value initial-advertise-peer-urls | urls | head -n 1)
  login "$(value trusted-ca-file)" "$(value peer-cert-file)" "$(value peer-key-file)"
fi
# On k3s and RKE2 the client port may speak only gRPC.
if ug_rancher && ug_open etcd "$DATA/server/db/etcd/config"; then
  U="$U $(grep "^listen-metrics-urls:" "$P" | urls | head -n 1)"
  # The peers' CA is not the client port's, which is what given endpoints name. Loopback is listed first.
  if [ -z "$GIVEN" ]; then
    OWN=$(grep "^listen-peer-urls:" "$P" | urls | tail -n 1) c=$DATA/server/tls/etcd
    login "$c/peer-ca.crt" "$c/peer-server-client.crt" "$c/peer-server-client.key"
  fi
fi
if ug_open etcd $K/manifests/etcd-pod.yaml; then
  U="$U $(tr -d " \n\"" <"$P" | grep -oE "name:ETCDCTL_ENDPOINTS,?value:[][a-zA-Z0-9.:/,_-]*" | head -n 1 | urls)"
  for c in etcd-all-bundles/server-ca-bundle.crt etcd-serving-ca/ca-bundle.crt; do
    c=$S4/etcd-certs/configmaps/$c
    ! ug_has $c || login_any $c "$S4/etcd-certs/secrets/etcd-all-*/etcd-peer-*.crt"
  done
fi
ug_domain etcd
if [ -n "$D" ]; then
  ug_say domain "$D" etcd
  command -v dig >/dev/null || ug_say tool dig etcd
  [ -n "$GIVEN" ] || for t in $(ug_targets); do U="$U https://$t:2379" PEERS="$PEERS https://$t:2380"; done
  login_any $S4/etcd-member/ca.crt "$S4/etcd-member/system:etcd-peer:*.crt"
fi
set -f
# shellcheck disable=SC2086  # A list of URLs.
set -- ${GIVEN:-$U}
# shellcheck disable=SC2086  # A list of URLs.
[ $# != 0 ] || [ -n "$D" ] || set -- $LISTED
U=$*
[ -n "$U" ] || exit
ug_addresses etcd
if [ -n "$CA" ] && ug_open etcd "$CA"; then set -- --cacert "$P"; else set -- -k; ug_say etcd - unverified; fi
if [ -n "$CERT" ]; then
  ug_say etcd - certificate
  set -- "$@" --cert "$(printf %s "$R$CERT" | sed "s/:/\\\\:/g")" --key "$R$KEY"
fi
for u in $U; do ug_run "etcd $u" curl "$T" "$ASK" "$u" "$@"; done
for u in $PEERS; do ug_run "peer $u" curl "$T" "$ASK" "$u" "$@"; done
# Before a gate lets this host's member go, the member says who the others are, and each is asked as `member URL`.
{ [ -n "$COUNT" ] && [ -n "$OWN" ] && command -v curl >/dev/null; } || exit
unset HOME
list_members() { curl -q -gsf --noproxy "*" --max-time 5 "$@" "$OWN/members" 3>&-; }
# The peer port offers HTTP/2 and then does not speak it. RHEL 7's curl has neither that nor the option.
members=$(list_members --http1.1 "$@" || list_members "$@")
echo "$members" | ug_send output "members of $OWN"
for u in $(echo "$members" | grep -oE "peerURLs\":[^a-z]*[^\"]*" | urls); do
  [ "$u" = "$OWN" ] || ug_run "member $u" curl "$T" "$ASK" "$u" "$@"
done
