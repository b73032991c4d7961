"""The one command that collects a host's evidence, and the reading of its answer.

Every line of the answer is `MARKER WHAT VALUE NAME`, short enough to be written whole, so probes
can run side by side, and banners and carriage returns do no harm.
"""

from __future__ import annotations

import base64
import binascii
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field

from .._engine.errors import Unreadable

MAX_FILE_BYTES = 4 * 1024 * 1024

_FUNCTIONS = r"""
export LC_ALL=C R PATH="$PATH:/usr/local/sbin:/usr/local/bin:/usr/sbin:/sbin:/opt/bin"
exec 3>&1 </dev/null 2>/dev/null
ug_say() { printf "%s %s %s %s\n" "$M" "$1" "$2" "$3" >&3; }
ug_send() { head -c $LIMIT | base64 -w 3000 | while read -r ug_l; do ug_say "$1" "$ug_l" "$2"; done; }
ug_stat() {
  P=$R$1
  if [ -n "$R" ] && [ -L "$P" ]; then ug_l=$(readlink "$P"); case $ug_l in /*) P=$R$ug_l;; esac; fi
  if [ -d "$P" ]; then S=directory
  elif [ -f "$P" ]; then S=file; [ -s "$P" ] || S=empty
  elif [ -e "$P" ]; then S=other
  else
    ug_l=$P
    while case $ug_l in */*) [ ! -e "$ug_l" ];; *) false;; esac; do ug_l=${ug_l%/*}; done
    S=absent; [ -d "${ug_l:-/}" ] && [ ! -x "${ug_l:-/}" ] && S=denied
  fi
  ug_say state $S "$1"
}
ug_read() {
  ug_stat "$1"
  [ $S = file ] || return 0
  { cat "$P"; ug_say read $? "$1"; } | ug_send file "$1"
}
ug_each() {
  ug_stat "$2"
  [ $S = directory ] || return 0
  if [ ! -r "$P" ] || [ ! -x "$P" ]; then ug_say listed denied "$2"; return 0; fi
  ug_d=$P
  for ug_f in "$ug_d"/$3; do
    if [ -e "$ug_f" ] || [ -L "$ug_f" ]; then $1 "$2${ug_f#"$ug_d"}"; fi
  done
}
ug_start() {
  for ug_l in timeout $2; do
    command -v "$ug_l" >/dev/null || { ug_say missing "$ug_l" "$1"; return 0; }
  done
  ug_say limit "$3" "$1"
  { timeout -k 1 "$3" sh -c "$4" 2>&1 3>&-; ug_say exit $? "$1"; } | ug_send output "$1" &
}
ug_run() { if [ -n "$R" ]; then ug_say offline - "$1"; else ug_start "$@"; fi; }
for ug_l in base64 head cat; do command -v $ug_l >/dev/null || ug_say fatal $ug_l -; done
"""


@dataclass
class Answer:
    """Keyed by (what, name)."""

    values: dict[tuple[str, str], str] = field(default_factory=dict)
    data: dict[tuple[str, str], bytes] = field(default_factory=dict)


def build_script(probes: Iterable[str], root: str, marker: str) -> str:
    settings = f"M={marker} R={shlex.quote(root.rstrip('/'))} LIMIT={MAX_FILE_BYTES + 1}"
    return "\n".join([settings, _FUNCTIONS.strip(), *dict.fromkeys(probes), "wait", "ug_say end - -"])


def is_whole(output: str, marker: str) -> bool:
    return f"{marker} end - -" in output


def parse_answer(output: str, marker: str) -> Answer:
    answer = Answer()
    chunks: dict[tuple[str, str], list[str]] = {}
    for line in output.split("\n"):
        words = line.partition(marker + " ")[2].rstrip("\r").split(" ", 2)
        if len(words) < 3:
            continue
        what, value, name = words
        if what in ("file", "output"):
            chunks.setdefault((what, name), []).append(value)
            continue
        if what == "state" and ("file", name) in chunks:
            # Two probes asked for this path. Its content is already here.
            chunks["file", name].append("\n")
        answer.values[what, name] = value
    if tool := answer.values.get(("fatal", "-")):
        raise Unreadable(f"The host has no {tool} command, so nothing can be read.", "Install coreutils on it.")
    try:
        answer.data = {
            key: base64.b64decode("".join(parts).partition("\n")[0], validate=True) for key, parts in chunks.items()
        }
    except (binascii.Error, ValueError):
        raise Unreadable("The host's answer arrived damaged.", "Run the checks again.", passing=True) from None
    return answer
