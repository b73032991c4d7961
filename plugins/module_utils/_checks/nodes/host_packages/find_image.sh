# Succeeds if the image $1 is on the host or in its registry.
# Asking an idle docker.socket would start the daemon, so it must have a pid file.
if [ -e "$R/var/run/docker.pid" ] && docker inspect --type image "$1" >/dev/null 2>&1; then exit 0; fi
if [ -e "$R/etc/crictl.yaml" ] && crictl inspecti "$1" >/dev/null 2>&1; then exit 0; fi
command -v skopeo >/dev/null || exit 4
[ ! -r "$R/var/lib/origin/.docker/config.json" ] || export HOME="$R/var/lib/origin"
case $1 in *[.:]*/*|localhost/*) skopeo inspect --raw "docker://$1" >/dev/null && exit 0; exit 1;; esac
# A name without a registry is looked for in those that the host's runtime searches: any other would be a guess.
for r in $({
  sed -n "s/^ADD_REGISTRY=//p" "$R/etc/sysconfig/docker"
  sed -n "s/^unqualified-search-registries *=//p; /^.registries.search]/,/^\[/s/^registries *=//p" \
    "$R/etc/containers/registries.conf"
} 2>/dev/null | sed "s/#.*//" | grep -oE "[A-Za-z0-9][A-Za-z0-9-]*(\.[A-Za-z0-9-]+)+(:[0-9]+)?"); do
  skopeo inspect --raw "docker://$r/$1" >/dev/null 2>&1 && exit 0
done
exit 3
