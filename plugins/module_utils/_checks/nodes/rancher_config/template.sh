# Sends which of containerd's templates is in use, and the releases' folders that it names. The rest can hold passwords.
ug_rancher || exit
for t in config-v3.toml.tmpl config.toml.tmpl; do
  t=$DATA/agent/etc/containerd/$t
  ug_open rancher "$t" || continue
  if grep -q "{{" "$P"; then ug_say template filled "$t"; else ug_say template copied "$t"; fi
  grep -v "^ *#" "$P" | grep -oE "/[A-Za-z0-9._/@+-]*/data/$RELEASE" | while read -r d; do
    ug_look "$d"; ug_say release_folder "$S" "$d"
  done
  for l in "$DATA/data/current" "$DATA/bin" /var/lib/rancher/k3s/data/current; do
    ug_path "${l%/*}"; ug_say present_release "$(readlink "$P/${l##*/}")" "$l"
  done
  exit
done
