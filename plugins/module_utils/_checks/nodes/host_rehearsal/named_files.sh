# Sends the files that the flags of the API server and the scheduler name. Keys and passwords stay on the host: each
# of their characters becomes an x. Certificates and private keys are not read at all.
# shellcheck disable=SC2013,SC2016 # The paths that match hold no space, and the dollars are awk's.

# on_host MANIFEST PATH: where the host has the file that the container sees at PATH.
on_host() {
  awk -v seen="$2" '
    function keep() { if (mount != "") at[name] = mount; if (path != "") from[name] = path; name = mount = path = "" }
    /^ *- / { keep() }
    { gsub(/["\047\r]/, ""); sub(/^[ -]*/, ""); sub(/\/$/, "", $2) }
    $1 == "name:" { name = $2 }
    $1 == "mountPath:" { mount = $2 }
    $1 == "path:" { path = $2 }
    END {
      keep(); found = seen
      for (name in at) if ((name in from) && index(seen "/", at[name] "/") == 1 && length(at[name]) > longest) {
        longest = length(at[name]); found = from[name] substr(seen, longest + 1)
      }
      print found
    }' "$1"
}

# cover SORT: copies a file without its comments. In a policy only a scheduler extender's key is covered. In every
# other sort all is covered, but for the words that are known to be no secret.
cover() {
  awk -v sort="$1" '
    function public(word, is_field) {
      if (sort == "tokens") return 0
      if (word ~ /^(-+|[|>][-+]?)$/) return 1
      if (sort == "policy") return last != "keyData"
      if (last ~ /^(apiVersion|kind|name|cluster|user|current-context|timeout|cachesize)$/ && named) return 1
      if (sort == "kubeconfig") return is_field && word ~ fields
      if (last == "secret") return 0
      return endpoint || word == "apiVersion" || word ~ /^([a-z-]+|[a-z*0-9-]*[.][a-z*0-9.-]*)$/
    }
    BEGIN { fields = "^(apiVersion|kind|name|server|preferences|(cluster|user|context)s?|current-context)$" }
    {
      sub(/^[ \t]*#.*/, "")
      if (sort != "policy") sub(/[ \t]#.*/, "")
      rest = $0; line = ""; endpoint = rest ~ /^[ \t-]*endpoint: *.?unix:[^ ,]*[ \r]*$/
      while (match(rest, /[^][ \t\r"\047:,{}]+/)) {
        word = substr(rest, RSTART, RLENGTH); line = line substr(rest, 1, RSTART - 1)
        rest = substr(rest, RSTART + RLENGTH); is_field = rest ~ /^["\047]?:([ \t\r"{[]|$)/; shown = word
        if (last == "endpoint" && word == "unix" || socket) { socket = !socket }
        else if (!public(word, is_field)) gsub(/[^=]/, "x", shown)
        if (word !~ /^([|>][-+]?|[&!].*)$/) { last = word; named = is_field && rest !~ /^["\047]?:[ \t\r]*([{]|$)/ }
        line = line shown
      }
      print line rest
    }'
}

# send PROGRAM PATH SORT
send() {
  real=$(on_host "$manifest" "$2")
  ug_look "$real"; ug_say "rehearsal:$1" "$S" "$2 $real"
  ug_open rehearsal "$real" || return 1
  sort=$3
  # A flag may name the wrong file.
  if [ "$sort" = policy ]; then
    grep -qE "apiVersion.?: *.?[a-z.]+[.]k8s[.]io/|kind.?: *.?(Policy|[A-Za-z]+Configuration)" "$P" || sort=other
    ! grep -qE "(^[ -]*|[{,] *).?(secret|token|password|client-key-data).?:|PRIVATE KEY" "$P" || sort=other
    [ "$sort" = policy ] || { ug_say "rehearsal:$1" unsent "$2 $real"; return 1; }
  fi
  head -c "$LIMIT" <"$P" | cover "$sort" | ug_send output "rehearsal $1 $2"
}

set -f
policies="config|audit-policy-file|admission-control-config-file|(authentication|authorization)-config"
flags="$policies|(tracing|egress-selector)-config-file|encryption-provider-config|token-auth-file|[a-z-]*webhook-config-file"
for program in kube-apiserver kube-scheduler; do
  ug_open rehearsal "$folder/$program.yaml" || continue
  manifest=$P
  for flag in $(sed "s/#.*//" "$manifest" | grep -oE -e "--($flags)=/[A-Za-z0-9._/@+-]+"); do
    file=${flag#*=}
    case $flag in
      --encryption*) send $program "$file" encryption;;
      --token*) send $program "$file" tokens;;
      *webhook-config-file=*) send $program "$file" kubeconfig;;
      --admission*) send $program "$file" policy || continue
        # A plugin's configuration may be a file of its own.
        for inner in $(sed -n "s/^[ -]*path: *[\"']*\([A-Za-z0-9._/@+-]*\).*/\1/p" "$P"); do
          case $inner in /*) ;; *) inner=${file%/*}/$inner;; esac
          send $program "$inner" policy
        done;;
      *) send $program "$file" policy;;
    esac
  done
done
