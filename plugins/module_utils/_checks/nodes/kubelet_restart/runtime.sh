# Sends the configuration of containerd and of CRI-O, line by line, which costs no process.
# Comments, the registries' tables and lines that name a credential stay behind: they can hold a password.
! ug_has /etc/origin /etc/machine-config-daemon || exit
n=0 systemd="" versioned=""
lines() {
  ug_open runtime "$1" || return 0
  ug_say runtime_file - "$1"
  table=""
  while read -r l || [ -n "$l" ]; do
    case $l in ""|\#*) continue;; \[*) table=${l%%#*};; [Ss]ystemdCgroup*true*) systemd=1;; version*=*[2-9]*) versioned=1;; esac
    case $table in *registry*|*auth*|*header*) continue;; esac
    case ${l%%#*} in *[Aa]uth*=*|*[Pp]assw*=*|*[Tt]oken*=*|*[Ss]ecret*=*|*header*=*|*://*@*)
      ug_say runtime_withheld - "$1"; continue;;
    esac
    n=$((n + 1)); ug_say runtime_line "$1" "$n $l"
  done <"$P"
}
lines "$containerd"
ug_each lines "${containerd%/*}/conf.d" "*.toml"
# Its unit may name another file, as on Flatcar.
ug_unit runtime containerd.service ExecStart Environment | grep -E -e " (--config|-c)[ =]|CONTAINERD_CONFIG=" |
  grep -qv "$containerd" && ug_say runtime_elsewhere - -
# containerd's own verdict on its files. What it prints may hold a password.
! ug_has "$containerd" || ug_run "containerd config" containerd 10 "containerd config dump >/dev/null 2>&1"
# The version matters only where the driver is not systemd, or the file is in the first format.
[ "$systemd$versioned" = 11 ] || ug_run "containerd version" containerd 10 "containerd --version"
lines "$crio"
ug_each lines "$crio.d" "*"
