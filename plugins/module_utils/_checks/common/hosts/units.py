"""systemd units, read from their files so that it works under `root` too."""

from __future__ import annotations

import posixpath
import re

from ...._evidence.script import compact
from ...api import Host

# ug_unit TAG UNIT KEY KEY prints each file of a unit, cut down to its conditions and the keys that start so.
# It prints nothing for a unit that is masked or absent.
FUNCTIONS = compact(r"""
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
    ug_open $1 "$f" || continue
    more=
    while read -r l || [ -n "$l" ]; do
      case $more$l in [#\;]*|+[#\;]*) continue;; +*|Condition*|$3*|$4*) printf "%s\n" "$l";; *) continue;; esac
      case $l in *\\) more=+;; *) more=;; esac
    done <"$P"
  done
}
""")

Setting = tuple[str, str, str]


def settings(text: str) -> list[Setting]:
    """(key, value, file) in the order in which systemd applies them, from what ug_unit printed."""
    files = re.findall(r"^#file (.*)\n((?:(?!#file ).*\n)*)", text.replace("\r", ""), re.MULTILINE)
    # Drop-ins apply by name, and one in /etc hides its namesake in /usr.
    drop_ins = {posixpath.basename(path): (path, body) for path, body in files[1:]}
    found: list[Setting] = []
    for path, body in [*files[:1], *(drop_ins[name] for name in sorted(drop_ins))]:
        for key, value in re.findall(r"^(\w+)[ \t]*=[ \t]*(.*)", body.replace("\\\n", " "), re.MULTILINE):
            if value.strip():
                found.append((key, value.strip(), path))
            else:
                found = [setting for setting in found if setting[0] != key]
    return found


def units_sent(host: Host, name: str) -> dict[str, list[Setting]]:
    """From output in which `#unit NAME` heads what ug_unit printed."""
    parts = re.split(r"^#unit (.*)\n", host.sent(name).get("", ""), flags=re.MULTILINE)
    return {unit: settings(text) for unit, text in zip(parts[1::2], parts[2::2], strict=True) if text}
