# Any answer from the server $1 will do, so no credential is sent. Given a HOME, RHEL 7's curl would make ~/.pki there.
unset HOME
ask() { curl -q -gksS --noproxy "*" --max-time 5 -o /dev/null -w "connected %{time_connect}\n" "$1/healthz"; }
# curl counts a connection only after its handshake, so the second try, which has none, tells a slow server from none.
ask "$1" || { sleep 2; ask "http:${1#https:}"; }
