# ug_messages keeps the end of a log, less the stack frames and the usage text that follow a Go program's last words.
# ug_journal UNIT SECONDS [TAG] sends that of a unit's journal. Probes that may want the same one need different tags.
ug_messages() {
  tail -n 5000 |
  grep -avE "(^|\]: | std(out|err) [FP] |^\{.log.:.)(([[:space:]]|\\\\t|#011)+(/|-|at )| {20}|--[a-z]|$)" |
  grep -avE "goroutine [0-9]+|created by [^ ]+\.|\((0x[0-9a-f]|\{0x|\.\.\.\))|\] FLAG: --" | tail -n 300
}
ug_journal() {
  if [ -n "$LIVE" ]; then
    # The reader has a limit too: a process stuck in the kernel survives KILL, and keeps the pipe open.
    timeout -k 1 "$2" journalctl -q -b -u "$1" -n 5000 --no-pager 3>&- | timeout $(($2 + 2)) cat
  else
    ug_path /sos_commands
    for f in "$P"/*/journalctl*-u*_"$1" "$P"/*/journalctl*-u*_"$1"[._]* "$P"/logs/journalctl_--no-pager* \
      "$R"/var/log/messages "$R"/var/log/syslog; do
      case $f in *_-1*) continue;; esac
      ug_open journal "${f#"$R"}" || continue
      case ${f##*/} in *-u*_"$1"*) cat "$P";; *) tail -n 200000 "$P" | grep -aE " ${1}(\[[0-9]+\]|\.service)?:";; esac
      break
    done
  fi | ug_messages | ug_send output "$3journal $1"
}
