# Prints the cluster's packages that each enabled repository offers, and whether its metadata is cached.
# yum and dnf write locks, logs and caches even when told to use only the cache, so their metadata is read directly.
# shellcheck disable=SC2013  # A repository's id is one word.
for id in $(awk "/^\[/ {id = substr(\$1, 2, length(\$1) - 2); on[id] = 1}
  /^enabled *= *(0|[Ff]alse|no)/ {on[id] = 0} END {for (id in on) if (on[id]) print id}" \
  "$R"/etc/yum.repos.d/*.repo); do
  seen=uncached
  for f in "$R"/var/cache/yum/*/*/"$id"/gen/primary_db.sqlite "$R"/var/cache/yum/*/*/"$id"/*primary.xml.gz \
    "$R"/var/cache/*dnf*/"$id"-????????????????/repodata/*primary.xml.*; do
    case $f in *.gz) z=gzip;; *.xz) z=xz;; *.zst) z=zstd;; *.zck) z=unzck;; *.sqlite) z="tr";; *) continue;; esac
    if [ ! -r "$f" ] || ! command -v "$z" >/dev/null; then continue; fi
    seen=cached
    case $z in tr) tr "\000" "\n" <"$f";; unzck) unzck -c "$f";; *) $z -dc "$f";; esac |
      grep -aoE "(kubelet|kubeadm|(atomic-openshift|origin)-node)-[0-9]+\.[0-9]+\.[0-9]+-" | sort -u
  done
  echo "$seen $id"
done
