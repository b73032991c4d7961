# Sends the size of this host's etcd database and its quota: from the member's metrics, or else from its files.
settings=""
for f in /etc/etcd/etcd.conf /etc/etcd.env "$MANIFESTS/etcd.yaml" $(! ug_rancher || echo "$DATA/server/db/etcd/config"); do
  ! ug_open etcd_space "$f" || settings=$P
done
[ -n "$settings" ] || exit
value() { sed -nE "s/^[ \"-]*($1)(=|: )[\"]*([^\" ]*).*/\3/p" "$settings" | tail -n 1; }
url=$(value "listen-metrics-urls|ETCD_LISTEN_METRICS_URLS" | grep -oE "http://(127\.0\.0\.1|localhost|\[::1\]):[0-9]+" | head -n 1)
ask="curl -q -gs --noproxy \"*\" -m 5 \"\$1/metrics\" | grep -E \"^etcd_(mvcc_db_total_size|server_quota_backend)\""
[ -z "$url" ] || ug_run "metrics of etcd" curl 8 "$ask" "$url"
ug_say etcd_space "$(value "quota-backend-bytes|ETCD_QUOTA_BACKEND_BYTES")" quota
folder=$(value "data-dir|ETCD_DATA_DIR")
# A pod may see under that path what lies elsewhere on the host.
case $settings in *.yaml) grep -qE "^ *path: $folder/?\$" "$settings" || exit;; esac
ug_open etcd_space "${folder%/}/member/snap/db" && ug_say etcd_space "$(find "$P" -printf %s)" file
