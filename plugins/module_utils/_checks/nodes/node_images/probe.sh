# Sends the sandbox image and the target's images, each as `here` or `absent`, and asks the registry for the absent.
# It runs under one time limit. $1 is the root, $2 the target's tag or the start of it, and $3 the folder of manifests.
R=$1 tag=$2 manifests=$3 config=""
unset HOME
# shellcheck disable=SC2013 # These paths hold no space.
for p in $(grep -lsx containerd "$R"/proc/[0-9]*/comm); do
  config=$(tr "\0" "\n" <"${p%comm}cmdline" | tr "=" "\n" | sed -nE "/^(--config|-c)\$/{n;p;}")
  [ -z "$config" ] || break
done
runs_proxy=$(grep -lsx kube-proxy "$R"/proc/[0-9]*/comm)
set -f
if [ -e "$R/run/crio/crio.sock" ]; then
  runtime=crio
  images=$(crictl --runtime-endpoint "unix://$R/run/crio/crio.sock" images -o json 2>/dev/null | tr -d " \",")
  # Of several drop-ins, the last by name counts.
  settings=$(find "$R/etc/crio" "$R/etc/containers" -type f -name "*.conf" 2>/dev/null | LC_ALL=C sort |
    while read -r file; do cat "$file"; echo; done)
elif [ -e "$R/run/containerd/containerd.sock" ]; then
  runtime=containerd
  images=$(ctr --address "$R/run/containerd/containerd.sock" --namespace k8s.io images list --quiet 2>/dev/null)
  settings=$(containerd ${config:+--config "$config"} config dump 2>/dev/null)
else
  exit 0
fi
[ -n "$images" ] || exit 0
echo "runtime $runtime"
settings=$(printf "%s\n" "$settings" | grep -v "^ *#" | tr -d "\"\047")
# With a mirror, a proxy, a login or plain HTTP, the registry's answer to us would not be its answer to the runtime.
has_detour() {
  printf "%s\n" "$settings" | grep -vE "^ *(sandbox_image|sandbox|pause_image) *=" | grep -qF "$1" && return 0
  printf "%s\n" "$settings" | grep -qE "mirrors\.\*\]|registry\.mirror\]|^ *location *=" && return 0
  for folder in /etc/containerd/certs.d $(printf "%s\n" "$settings" | sed -n "s/^ *config_path *= *//p" | tr : " "); do
    for name in "$1" "${1%:*}_${1##*:}_" _default; do [ ! -e "$R$folder/$name" ] || return 0; done
  done
  { systemctl show -p Environment,EnvironmentFiles $runtime; systemctl show-environment; } 2>/dev/null |
    grep -qiE "proxy=|^EnvironmentFiles?=/"
}
# ask REGISTRY PATH prints the HTTP status and curl's. It sends no login, and follows no redirect.
ask() {
  case $1 in localhost:*|127.0.0.1:*) scheme=http;; *) scheme=https;; esac
  curl -q -gksI --noproxy "*" -m 4 -o /dev/null -w "%{http_code}" -H "Accept: $ACCEPT" "$scheme://$1/v2/$2"
  echo " $?"
}
OCI=application/vnd.oci.image DOCKER=application/vnd.docker.distribution
ACCEPT="$OCI.index.v1+json, $OCI.manifest.v1+json, $DOCKER.manifest.list.v2+json, $DOCKER.manifest.v2+json"
# look USE IMAGE. A tag that ends in a dot stands for any patch release.
look() {
  case $2 in ""|-*|*[!A-Za-z0-9._/:@-]*) return 0;; esac
  for image in $images; do
    case $2 in
      *@*) [ "${image#*@}" = "${2#*@}" ];;
      *.) [ "${image#"$2"}" != "$image" ];;
      *) case $image in "$2"|*/"$2") ;; *) false;; esac;;
    esac && { echo "here $1 $2"; return 0; }
  done
  registry=${2%%/*} name=${2#*/} answer="- -"
  # A name with no registry in it, and Docker Hub's, lead to a host that the configuration does not name.
  case $2 in docker.io/*|*@*) ;; *[.:]*/*:*)
    case $2 in *.) path="";; *) path=${name%:*}/manifests/${name##*:};; esac
    has_detour "$registry" || answer=$(ask "$registry" "$path");;
  esac
  echo "absent $1 $2 $answer"
}
look sandbox "$(printf "%s\n" "$settings" | sed -nE "s/^ *(sandbox_image|sandbox|pause_image) *= *([^ ]+).*/\2/p" | tail -n 1)" &
if [ -n "$tag" ]; then
  for program in kube-apiserver kube-controller-manager kube-scheduler; do
    name=$(sed -n "s,^[ -]*image: *\(.*/$program\):.*,\1,p" "$R$manifests/$program.yaml" 2>/dev/null | head -n 1)
    [ -z "$name" ] || look target "$name:$tag" &
  done
  # Only where the node has kube-proxy from one repository is it known where the next comes from.
  name=$(printf "%s\n" "$images" | sed -n "s,^\(.*/kube-proxy\):v.*,\1,p" | sort -u)
  # Where the network plugin has replaced kube-proxy, its image is a leftover.
  [ -z "$name" ] || [ -z "$runs_proxy" ] || look target "$name:$tag" &
fi
wait
