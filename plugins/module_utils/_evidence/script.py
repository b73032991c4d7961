"""The one command that collects a host's evidence, and the reading of its answer.

Every line of the answer is `MARKER WHAT VALUE NAME`, short enough to be written whole even to a terminal, so
probes can run side by side, and banners and carriage returns do no harm.

The shell functions that probes call. Paths are the host's own, and `root` is added for them.

    ug_say WHAT VALUE NAME          one fact
    ug_send WHAT NAME               standard input, as `file` or `output`
    ug_path PATH                    sets P to the real path; under `root`, no link leads out of it
    ug_look PATH                    also sets S to the state
    ug_stat PATH, ug_read PATH      report the state, and the content too
    ug_has PATH...                  whether any exists
    ug_open TAG PATH                whether P is a file to read; if access is denied, says so under TAG
    ug_each FUNCTION FOLDER GLOB    calls the function with each match
    ug_start NAME TOOL SECONDS COMMAND [ARGUMENT...]    in the background; the arguments are its $1...
    ug_run ...                      the same, for a command that needs a running host
    ug_last                         runs after everything else; a probe may redefine it
"""

from __future__ import annotations

import base64
import binascii
import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from .._model.errors import Unreadable

MAX_FILE_BYTES = 4 * 1024 * 1024

# In ug_start the reader has a limit too: a process stuck in the kernel survives KILL, and keeps the pipe open.
_FUNCTIONS = r"""
export LC_ALL=C R PATH="$PATH:/usr/local/sbin:/usr/local/bin:/usr/sbin:/sbin:/opt/bin"
exec 3>&1 </dev/null 2>/dev/null
ug_seen=
ug_say() { printf "%s %s %s %s\n" "$M" "$1" "$2" "$3" >&3; }
ug_put() { for ug_l in - $3; do ug_say "$1" "$ug_l" "$2"; done; }
ug_send() { ug_put "$1" "$2" "$(head -c $LIMIT | base64 -w 680)"; }
ug_path() {
  P=$1
  [ -n "$R" ] || return 0
  P=$R ug_t=$1 ug_n=0
  while [ -n "$ug_t" ]; do
    ug_c=${ug_t%%/*}; ug_t=${ug_t#"$ug_c"}; ug_t=${ug_t#/}
    case $ug_c in
      ""|.) ;;
      ..) [ "$P" = "$R" ] || P=${P%/*};;
      *) if [ ! -L "$P/$ug_c" ]; then P=$P/$ug_c
         elif [ $ug_n = 40 ]; then P=/dev/null/loop; return 0
         else ug_n=$((ug_n + 1)) ug_t=$(readlink "$P/$ug_c")/$ug_t; case $ug_t in /*) P=$R;; esac; fi;;
    esac
  done
}
ug_look() {
  ug_path "$1"
  if [ -d "$P" ]; then S=directory
  elif [ -f "$P" ]; then S=file; [ -s "$P" ] || S=empty
  elif [ -e "$P" ]; then S=other
  else
    ug_l=$P
    while case $ug_l in */*) [ ! -e "$ug_l" ];; *) false;; esac; do ug_l=${ug_l%/*}; done
    S=absent; if [ -d "${ug_l:-/}" ] && [ ! -x "${ug_l:-/}" ]; then S=denied; fi
  fi
}
ug_stat() { ug_look "$1"; ug_say state $S "$1"; }
ug_has() { for ug_h; do ug_path "$ug_h"; [ ! -e "$P" ] || return 0; done; return 1; }
ug_open() {
  ug_look "$2"
  case $S in file|empty) [ ! -r "$P" ] || return 0;; denied) ;; *) return 1;; esac
  ug_say "denied:$1" - "$2"; return 1
}
ug_read() {
  ug_stat "$1"
  [ $S = file ] || return 0
  ug_put file "$1" "$({ head -c $LIMIT <"$P"; ug_say read $? "$1"; } | base64 -w 680)"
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
  case $ug_seen in *"|$1|"*) return 0;; esac
  ug_seen="$ug_seen|$1|" ug_name=$1 ug_s=$3 ug_command=$4
  for ug_l in timeout $2; do
    command -v "$ug_l" >/dev/null || { ug_say missing "$ug_l" "$1"; return 0; }
  done
  ug_say limit "$3" "$1"
  shift 4
  { timeout -k 1 $ug_s sh -c "$ug_command" sh "$@" 2>&1 3>&-; ug_say exit $? "$ug_name"; } |
    timeout $((ug_s + 2)) cat 3>&- | ug_send output "$ug_name" &
}
ug_run() { if [ -n "$LIVE" ]; then ug_start "$@"; else ug_say offline - "$1"; fi; }
ug_last() { :; }
for ug_l in base64 head cat; do command -v $ug_l >/dev/null || ug_say fatal $ug_l -; done
"""


@dataclass
class Answer:
    """Keyed by (what, name)."""

    values: dict[tuple[str, str], str] = field(default_factory=dict)
    data: dict[tuple[str, str], bytes] = field(default_factory=dict)


def quote(text: str) -> str:
    """One shell word. Ansible quotes the script again and again, which triples every single quote each time."""
    if re.fullmatch(r"[\w@%+:,./-]+", text, re.ASCII):
        return text
    return '"' + re.sub(r'([\\"$`])', r"\\\1", text.replace("\0", "\ufffd")) + '"'


def compact(shell: str) -> str:
    """Our own shell without its indentation. Never for text that holds a quoted value."""
    return "\n".join(line.strip() for line in shell.strip().splitlines())


@functools.cache
def shell_file(beside: str, name: str) -> str:
    """A probe's shell file, from the folder of the module `beside`, without its comments and indentation.

    Call it when the probes are asked for, never on import: Ansible sends only Python to a bastion.
    """
    lines = (line.strip() for line in Path(beside).with_name(name).read_text(encoding="utf-8").splitlines())
    return "\n".join(line for line in lines if line and not line.startswith("#"))


def build_script(probes: Iterable[str], root: str, marker: str) -> str:
    prefix = root.rstrip("/")
    settings = f"M={marker} R={quote(prefix)} LIVE={'' if prefix else 1} LIMIT={MAX_FILE_BYTES + 1}"
    return "\n".join([settings, compact(_FUNCTIONS), *dict.fromkeys(probes), "wait", "ug_last", "ug_say end - -"])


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
        if what not in ("file", "output"):
            answer.values[what, name] = value
        elif value == "-":
            # The content starts, or starts again because two probes asked for it.
            chunks[what, name] = []
        else:
            chunks.setdefault((what, name), []).append(value)
    if tool := answer.values.get(("fatal", "-")):
        raise Unreadable(f"The host has no {tool} command, so nothing can be read.", "Install coreutils on it.")
    if not is_whole(output, marker):
        raise Unreadable("The host's answer was cut short.", "Run the checks again.", transient=True)
    try:
        answer.data = {key: base64.b64decode("".join(parts), validate=True) for key, parts in chunks.items()}
    except (binascii.Error, ValueError):
        raise Unreadable("The host's answer arrived damaged.", "Run the checks again.", transient=True) from None
    return answer
