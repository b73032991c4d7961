# Asks a member for its health. $1 is the URL, and the rest are curl's TLS options. Keys are only ever named.
# Given a HOME, RHEL 7's curl would make ~/.pki there.
u=$1; shift; h=${u#*//}; unset HOME
getent ahosts "${h%:*}" | sed "s/^/address /"
ask() { curl -q -gsS --noproxy "*" --connect-timeout 4 -w "\nstatus %{http_code}\n" "$@"; }
ask "$@" "$u/health"; s=$?
# On a host with no certificate for etcd at all, https may have been a wrong guess, so http gets a turn.
if [ $s = 35 ] && [ "$*" = -k ] && ask "http://$h/health" 2>&1 | grep "\"health\""; then exit 0; fi
exit $s
