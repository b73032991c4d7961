# Prints "found" if glusterd runs, and then "brick VOLUME COUNT" with the entries that each brick has to heal.
# The bricks are mounted only inside the pod, so they are read through its process. No gluster command is run.
# Beside its own xattrop-UUID, a brick's index has one link for each entry that another brick has missed.
for p in "$R"/proc/[0-9]*; do
  read -r name 2>/dev/null <"$p/comm" || continue
  [ "$name" = glusterd ] || continue
  [ -d "$p/root/var/lib/glusterd" ] || continue
  echo found
  for b in "$p"/root/var/lib/glusterd/vols/*/bricks/*; do
    index=$p/root$(sed -n "s/^path=//p" "$b" 2>/dev/null)/.glusterfs/indices/xattrop
    [ -d "$index" ] || continue
    volume=${b%/bricks/*}
    # shellcheck disable=SC2010 # A glob would sort an index that can hold millions of names.
    echo "brick ${volume##*/} $(ls -f "$index" | grep -c "^[0-9a-f]\{8\}-")"
  done
  break
done
