# shellcheck shell=bash
# The functions that the scripts of tests/lab/planted.py call on a node.
manifests=/etc/kubernetes/manifests
kept=/root/kept
mkdir -p $kept

system() { kubectl --namespace kube-system "$@"; }

# Files. What is kept is put back with its old time, and only once.

# In coreutils 9.1, --parents takes a full path only from the root folder.
keep() { [[ -e $kept$1 ]] || env --chdir=/ cp --archive --parents "$1" $kept; }
restore() { [[ ! -e $kept$1 ]] || mv "$kept$1" "$1"; }
remove() { keep "$1" && rm "$1"; }

# edit PATH SED. sed's own temporary file would be a manifest too.
edit() {
    keep "$1"
    cp --archive "$1" /root/edited
    sed "$2" "$1" >/root/edited
    if cmp --quiet "$1" /root/edited; then
        echo "$2 changes nothing in $1" >&2
        return 1
    fi
    mv /root/edited "$1"
}

# Objects in kube-system, as KIND/NAME.

keep_object() { system get "$1" -o yaml | sed -E '/^  (resourceVersion|uid):/d' >"$kept/${1/\//-}"; }

edit_object() {
    keep_object "$1"
    system get "$1" -o yaml | sed "$2" | system replace --filename -
}

restore_object() {
    local copy=$kept/${1/\//-}
    [[ -e $copy ]] || return 0
    system replace --filename "$copy" || system create --filename "$copy"
    rm "$copy"
}

# Logs since the bite.

journal_has() { journalctl --unit "$1" --since "@$(stat --format %Y $kept/bite)" | grep -E "$2"; }
log_has() { find /var/log/pods/kube-system_"$1"-* -name '*.log' -newer $kept/bite -exec cat {} + | grep -E "$2"; }
pods_log_has() { system logs --selector "k8s-app=$1" --tail 100 --ignore-errors | grep -E "$2"; }

# event_has OBJECT TEXT, for an object in kube-system.
event_has() {
    system get events --field-selector "involvedObject.uid=$(system get "$1" -o 'jsonpath={.metadata.uid}')" | grep "$2"
}

# Static pods.

# A changed manifest makes a new pod, as it does in an upgrade. The label comes, or goes if it is there.
renew() { edit "$manifests/$1.yaml" '/^  labels:$/{N;s/\n    lab: renewed$//;t;s/\n/&    lab: renewed&/}'; }

fetch_kubeadm_config() {
    system get configmap kubeadm-config -o 'jsonpath={.data.ClusterConfiguration}' >/root/stored.yaml
}

# render COMPONENT PHASE...: write a manifest from the fetched configuration, as an upgrade does.
render() {
    keep "$manifests/$1.yaml"
    kubeadm init phase "${@:2}" --config /root/stored.yaml
}

task_of() {
    ctr --namespace k8s.io tasks list | awk '$3 == "RUNNING" {print $1}' |
        grep -Fxf <(ctr --namespace k8s.io containers list --quiet "labels.\"io.kubernetes.container.name\"==$1")
}

stop_static_pods() {
    local component
    for component; do
        [[ ! -e $manifests/$component.yaml ]] || remove "$manifests/$component.yaml"
        while task_of "$component"; do sleep 0.5; done
    done
}

api_serves() { curl --silent --fail --insecure --max-time 5 https://127.0.0.1:6443/readyz; }

# The mirror pod is that of the manifest as it is now, and Ready.
static_pod_is_ready() {
    local pod
    pod=$(system get pod "$1-$HOSTNAME" -o yaml) &&
        [[ $(grep -c 'lab: renewed' <<<"$pod") == "$(grep -c 'lab: renewed' "$manifests/$1.yaml")" ]] &&
        system wait --for=condition=Ready --timeout=0 "pod/$1-$HOSTNAME"
}

# Nodes and workloads.

kubelet_died_of() { systemctl show kubelet --property=SubState | grep auto-restart && journal_has kubelet "$1"; }
worker_proxy() { system get pods --selector k8s-app=kube-proxy --field-selector spec.nodeName=w1 -o name; }
worker_runs_pods() { timeout 10 kubectl --namespace kube-system exec "$(worker_proxy)" -- true; }
rolled_out() { system rollout status "$1" --timeout=2s; }

proxy_is_admitted() {
    system run proxy --image=registry.example.com/shop/web:1 --privileged --dry-run=server
}

# A new DaemonSet for the same pods, since the controller holds back both retries and Events for one that was refused.
recreate_proxy() {
    until proxy_is_admitted; do sleep 0.5; done
    until keep_object daemonset/kube-proxy && [[ -s $kept/daemonset-kube-proxy ]]; do sleep 1; done
    until system delete daemonset/kube-proxy --cascade=orphan --ignore-not-found; do sleep 1; done
    until system create --filename $kept/daemonset-kube-proxy || system get daemonset/kube-proxy; do sleep 1; done
}

# remove_image PATTERN: the name, and the id that containerd lists as a second name.
remove_image() {
    local images digest
    images=$(ctr --namespace k8s.io images list)
    digest=$(awk -v name="$1" '$1 ~ name {print $3}' <<<"$images")
    awk -v digest="$digest" '$3 == digest {print $1}' <<<"$images" | xargs ctr --namespace k8s.io images remove
}

import_image() { ctr --namespace k8s.io images import "/releases/$1/images/$2.tar"; }
target_version() { sed -n 's/^Version: \(.*\)-.*/v\1/p;T;q' /releases/1.34/apt/Packages; }
upgrade_api_server() { edit $manifests/kube-apiserver.yaml "s|\(image: .*:\)v.*|\1$(target_version)|"; }

# expire CERTIFICATE CA: sign it again, for a year that ended yesterday.
expire() {
    local work
    work=$(mktemp --directory)
    keep "$1.crt"
    touch "$work/index"
    printf '%s\n' '[ca]' default_ca=ca "database=$work/index" "serial=$work/serial" policy=any copy_extensions=copy \
        '[any]' commonName=supplied >"$work/config"
    openssl req -new -key "$1.key" -subj "/CN=kube-${1##*/}" -addext extendedKeyUsage=clientAuth -out "$work/request"
    openssl ca -batch -notext -config "$work/config" -cert "$2.crt" -keyfile "$2.key" -md sha256 -rand_serial \
        -startdate "$(date -ud '366 days ago' +%y%m%d%H%M%SZ)" -enddate "$(date -ud yesterday +%y%m%d%H%M%SZ)" \
        -in "$work/request" -outdir "$work" -out "$1.crt"
}

# etcd.

# in_etcd SCRIPT: run it in etcd's container, where etcdctl is logged in.
in_etcd() {
    local pki=/etc/kubernetes/pki/etcd
    ctr --namespace k8s.io tasks exec --exec-id "lab-$RANDOM" "$(task_of etcd)" env ETCDCTL_COMMAND_TIMEOUT=60s \
        ETCDCTL_CACERT=$pki/ca.crt ETCDCTL_CERT=$pki/server.crt ETCDCTL_KEY=$pki/server.key sh -ec "$1" </dev/null
}

etcd_status() { in_etcd 'etcdctl endpoint status -w json' | grep -oP "\"$1\":\K[0-9]+"; }

# fill_etcd PERCENT, of the quota. It stops when etcd refuses. The file grows by more than is put, so it is measured.
fill_etcd() {
    local quota round=0
    quota=$(sed -n 's/.*--quota-backend-bytes=//p' $manifests/etcd.yaml)
    while (($(etcd_status dbSize) < quota * $1 / 100)); do
        round=$((round + 1))
        in_etcd "head -c 1000000 /dev/zero | etcdctl put /ballast/$1/$round" || break
    done
}

empty_etcd() {
    in_etcd 'etcdctl del --prefix /ballast/'
    in_etcd "etcdctl compact --physical $(etcd_status revision) || true; etcdctl defrag; etcdctl alarm disarm"
}
