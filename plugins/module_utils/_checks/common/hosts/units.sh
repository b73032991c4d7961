# ug_unit TAG UNIT KEY KEY prints each file of a unit, cut down to its conditions and the keys that start so.
# It prints nothing for a unit that is masked or absent.
ug_unit_files() {
  main=
  for d in /etc /run /usr/local/lib /usr/lib /lib; do
    ug_path "$d/systemd/system/$1"
    if [ -z "$main" ] && { [ -e "$P" ] || [ "$P" = "$R/dev/null" ]; }; then
      [ -s "$P" ] || return 1
      main=1; echo "$d/systemd/system/$1"
    fi
  done
  [ -n "$main" ] || return 1
  for d in /lib /usr/lib /usr/local/lib /run /etc; do
    ug_path "$d/systemd/system/$1.d"
    for f in "$P"/*.conf; do [ ! -e "$f" ] && [ ! -L "$f" ] || echo "$d/systemd/system/$1.d/${f##*/}"; done
  done
}
ug_unit() {
  ug_unit_files "$2" | while read -r f; do
    echo "#file $f"
    ug_open "$1" "$f" || continue
    more=
    while read -r l || [ -n "$l" ]; do
      # A line may end in CRLF.
      l=${l%[[:cntrl:]]}
      case $more$l in [#\;]*|+[#\;]*) continue;; +*|Condition*|"$3"*|"$4"*) printf "%s\n" "$l";; *) continue;; esac
      case $l in *\\) more=+;; *) more=;; esac
    done <"$P"
  done
}
