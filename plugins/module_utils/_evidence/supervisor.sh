# Runs the shell in PROBES for at most OVERALL seconds, and ends the answer whatever becomes of it.
export LC_ALL=C M R LIVE LIMIT PATH="$PATH:/usr/local/sbin:/usr/local/bin:/usr/sbin:/sbin:/opt/bin"
exec </dev/null 2>/dev/null
# The line before may have been cut off.
say() { printf "\n%s %s\n" "$M" "$*"; }
for tool in base64 head cat timeout; do command -v $tool >/dev/null || say fatal $tool -; done
# One stamp bounds the clock's offset from above and the other from below, so slow probes cost no precision.
[ -z "$LIVE" ] || say clock "$(date +%s.%N)" first
# A process on a dead mount survives KILL. So nothing waits for the probes, and only their reader holds the connection.
(timeout -s KILL "$OVERALL" sh -c "$PROBES" &) | timeout $((OVERALL + 2)) cat
[ -z "$LIVE" ] || say clock "$(date +%s.%N)" last
say end - -
