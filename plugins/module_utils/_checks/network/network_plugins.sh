# Sends the CNI configuration that containerd uses, and the programs in the folders where it looks for plugins.
ug_has "$containerd" && ! ug_has /etc/crio || exit
seen="" folders="" imports="" versioned="" in_list=""
named() {
  case $seen in *"|$1|"*) return;; esac
  seen="$seen|$1|"
  ug_open cni "$1" || exit
  while read -r l || [ -n "$l" ]; do
    l=${l%%#*}
    case $l in
      version*=*[2-9]*) versioned=1;;
      conf_dir*=*"$configs"*) ;;
      conf_dir*=*/*) exit;;
      bin_dir*=*) in_list=folders;;
      imports*=*) in_list=imports;;
    esac
    case $in_list in
      folders) folders="$folders $(echo "$l" | grep -oE "/[A-Za-z0-9_./-]+")";;
      imports) imports="$imports $(echo "${l#*=}" | grep -oE "[A-Za-z0-9_./*-]+")";;
    esac
    case $l in *\[|*,) ;; *) in_list="";; esac
  done <"$P"
}
named "$containerd"
# The globs are for ug_each to expand, under the root.
set -f
# shellcheck disable=SC2086
set -- $imports conf.d/*.toml
set +f
for glob; do
  case $glob in /*) ;; *) glob=${containerd%/*}/$glob;; esac
  ug_each named "${glob%/*}" "${glob##*/}"
done
# Upstream's default and Debian's. A file of the first format may name a folder that is passed over.
case $versioned$folders in 1*/*) ;; *) folders="$folders /opt/cni/bin /usr/lib/cni";; esac
first=""
earliest() { case $1 in *.conf|*.conflist|*.json) [ -n "$first" ] || first=$1;; esac; }
ug_each earliest "$configs" "*"
[ -n "$first" ] && ug_open cni "$first" || exit
# Only the plugins' names are of use, and other values can be credentials.
sed -E -e "s/(\"type\" *: *)\"([^\"]*)\"/\1<\2>/g" -e "s/(\" *: *)\"([^\"\\\\]|\\\\.)*\"/\1\"\"/g" \
  -e "s/(\"type\" *: *)<([^>]*)>/\1\"\2\"/g" "$P" | ug_send output "cni config $first"
present() { ug_path "$1"; [ ! -x "$P" ] || ug_say cni_plugin - "${1##*/}"; }
for folder in $folders; do
  ug_say cni_folder - "$folder"
  ug_each present "$folder" "*"
done
