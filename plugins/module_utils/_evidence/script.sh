# The functions that probes call. Paths are the host's own, and the root R is added for them.
exec 3>&1
ug_seen=
# ug_say WHAT VALUE NAME: one fact. A value that was read from a file may end in the CR of a CRLF.
ug_say() { ug_line "$1" "${2%[[:cntrl:]]}" "$3"; }
ug_line() { printf "%s %s %s %s\n" "$M" "$1" "$2" "$3" >&3; }
ug_put() { for ug_l in - $3; do ug_line "$1" "$ug_l" "$2"; done; }
# ug_send WHAT NAME: standard input, as `file` or `output`.
ug_send() { ug_put "$1" "$2" "$(head -c "$LIMIT" | base64 -w 680)"; }
# ug_path PATH: sets P to the real path. Under a root, no link leads out of it.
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
# ug_look PATH: also sets S to the state. A file in /proc or /sys can have a size of 0 whatever it holds.
ug_look() {
  ug_path "$1"
  if [ -d "$P" ]; then S=directory
  elif [ -f "$P" ]; then S="file" ug_l=; [ -s "$P" ] || read -r ug_l <"$P" || [ -n "$ug_l" ] || S=empty
  elif [ -e "$P" ]; then S=other
  else
    ug_l=$P
    while case $ug_l in */*) [ ! -e "$ug_l" ];; *) false;; esac; do ug_l=${ug_l%/*}; done
    S=absent; if [ -d "${ug_l:-/}" ] && [ ! -x "${ug_l:-/}" ]; then S=denied; fi
  fi
}
# ug_stat PATH: reports the state.
ug_stat() { ug_look "$1"; ug_say state "$S" "$1"; }
# ug_has PATH...: whether any exists.
ug_has() { for ug_h; do ug_path "$ug_h"; [ ! -e "$P" ] || return 0; done; return 1; }
# ug_open TAG PATH: whether P is a file to read. If access is denied, says so under TAG.
ug_open() {
  ug_look "$2"
  case $S in file|empty) [ ! -r "$P" ] || return 0;; denied) ;; *) return 1;; esac
  ug_say "denied:$1" - "$2"; return 1
}
# ug_read PATH: reports the state and the content.
ug_read() {
  ug_stat "$1"
  [ "$S" = file ] || return 0
  ug_put file "$1" "$({ head -c "$LIMIT" <"$P"; ug_say read $? "$1"; } | base64 -w 680)"
}
# ug_each FUNCTION FOLDER GLOB: calls the function with each match.
ug_each() {
  ug_stat "$2"
  [ "$S" = directory ] || return 0
  if [ ! -r "$P" ] || [ ! -x "$P" ]; then ug_say listed denied "$2"; return 0; fi
  ug_d=$P
  for ug_f in "$ug_d"/$3; do
    if [ -e "$ug_f" ] || [ -L "$ug_f" ]; then $1 "$2${ug_f#"$ug_d"}"; fi
  done
}
# ug_start NAME TOOL SECONDS COMMAND [ARGUMENT...]: in the background. The arguments are its $1...
# The reader has a limit too: a process stuck in the kernel survives KILL, and keeps the pipe open.
ug_start() {
  case $ug_seen in *"|$1|"*) return 0;; esac
  ug_seen="$ug_seen|$1|" ug_name=$1 ug_s=$3 ug_command=$4
  for ug_l in $2; do
    command -v "$ug_l" >/dev/null || { ug_say missing "$ug_l" "$1"; return 0; }
  done
  ug_say limit "$3" "$1"
  shift 4
  { timeout -k 1 "$ug_s" sh -c "$ug_command" sh "$@" 2>&1 3>&-; ug_say exit $? "$ug_name"; } |
    timeout $((ug_s + 2)) cat 3>&- | ug_send output "$ug_name" &
}
# The same, for a command that needs a running host.
ug_run() { if [ -n "$LIVE" ]; then ug_start "$@"; else ug_say offline - "$1"; fi; }
# Ends each probe.
ug_done() { wait; ug_say finished - -; }
